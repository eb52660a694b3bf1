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

// Machine says why each kind of sandbox cannot be had, or gives nil.
type Machine struct{ Local, Container func(context.Context) error }

// ThisMachine tries the real ones. home is the state folder.
func ThisMachine(home string) Machine {
	return Machine{Container: container.Ready, Local: func(ctx context.Context) error { return workspace.LocalReady(ctx, home) }}
}

// Choice is where a task on a person's machine runs.
type Choice struct {
	// Image is empty for a container whose image is yet to be detected. NotLocal then says why.
	Image    string
	NotLocal error
}

// Choose keeps an image that is set. Otherwise it takes local, or else a container, and never the host.
func (m Machine) Choose(ctx context.Context, settings config.Config) (Choice, error) {
	if settings.Image != "" && settings.Image != config.Local {
		return Choice{Image: settings.Image}, nil
	}
	notLocal := workspace.LocalLacks(settings)
	if notLocal == nil {
		notLocal = m.Local(ctx)
	}
	if notLocal == nil {
		return Choice{Image: config.Local}, nil
	}
	notContainer := errors.New("name its image with --image")
	if settings.Image == "" {
		notContainer = m.Container(ctx)
	}
	if notContainer == nil {
		return Choice{NotLocal: notLocal}, nil
	}
	return Choice{}, cmp.Or(context.Cause(ctx), error(NoSandbox{notLocal, WithoutChoices(notContainer)}))
}

// WithoutChoices drops an engine's advice to try local or host, for those who say more of them.
func WithoutChoices(err error) error {
	if unusable, found := errors.AsType[container.Unusable](err); found {
		return unusable.Cause
	}
	return err
}

// Explain tells a person why the task is in a container of image.
func (c Choice) Explain(image string) string {
	cause, _ := fault.CauseAndFix(c.NotLocal)
	return fmt.Sprintf("A container of %s was chosen from the repository, because %s.", image, cause)
}

// NoSandbox has the cause and the fix for each kind.
type NoSandbox struct{ Local, Container error }

func (n NoSandbox) Error() string {
	return fmt.Sprintf("no sandbox can be had, so nothing was run. Choose one of these:\n"+
		"  This machine's toolchains: %v.\n  A container: %v.\n  No sandbox, with all your files in reach: pass --image host.", n.Local, n.Container)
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
