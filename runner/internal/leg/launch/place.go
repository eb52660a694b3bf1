package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

// machine says why each kind of sandbox cannot be had, or gives nil.
type machine struct {
	local     func() error
	container func(context.Context) error
}

var thisMachine = machine{workspace.LocalAvailable, container.Ready}

// choice is where a task on a person's machine runs.
type choice struct {
	// image is empty for a container whose image is yet to be detected. notLocal then says why.
	image    string
	notLocal error
}

// choose keeps an image that is set. Otherwise it takes local, or else a container, and never the host.
func (m machine) choose(ctx context.Context, settings config.Config) (choice, error) {
	if settings.Image != "" && settings.Image != config.Local {
		return choice{image: settings.Image}, nil
	}
	notLocal := workspace.LocalLacks(settings)
	if notLocal == nil {
		notLocal = m.local()
	}
	if notLocal == nil {
		return choice{image: config.Local}, nil
	}
	notContainer := errors.New("name its image with --image")
	if settings.Image == "" {
		notContainer = m.container(ctx)
	}
	if notContainer == nil {
		return choice{notLocal: notLocal}, nil
	}
	return choice{}, cmp.Or(context.Cause(ctx), error(noSandbox{notLocal, WithoutChoices(notContainer)}))
}

// WithoutChoices drops an engine's advice to try local or host, for those who say more of them.
func WithoutChoices(err error) error {
	if unusable, found := errors.AsType[container.Unusable](err); found {
		return unusable.Cause
	}
	return err
}

// explain tells a person why the task is in a container of image.
func (c choice) explain(image string) string {
	cause, _ := fault.CauseAndFix(c.notLocal)
	return fmt.Sprintf("A container of %s was chosen from the repository, because %s.", image, cause)
}

// noSandbox has the cause and the fix for each kind.
type noSandbox struct{ local, container error }

func (n noSandbox) Error() string {
	return fmt.Sprintf("no sandbox can be had, so nothing was run. Choose one of these:\n"+
		"  This machine's toolchains: %v.\n  A container: %v.\n  No sandbox, with all your files in reach: pass --image host.", n.local, n.container)
}

// settingsToPlace are those that have a say in where a leg runs.
func settingsToPlace(o Options) config.Config {
	settings := o.Spec.Config
	if o.Resumed && settings.Image == "" {
		settings.Image = config.Host // it began when that was the default, and its work is in the checkout
	}
	if o.Spec.Ask {
		return forQuestion(settings)
	}
	return settings
}
