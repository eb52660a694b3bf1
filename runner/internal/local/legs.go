package local

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/task"
)

// maxTaskRunes is what the Actions tab takes, so that a task that works here works there.
const maxTaskRunes = 65_535

// Start describes the first leg of a new task, in the checkout that dir is in.
func (c Choices) Start(request, dir, image string) (o launch.Options, err error) {
	var id [5]byte
	rand.Read(id[:])
	o = launch.Options{Task: fmt.Sprintf("%x", id), Spec: journal.Spec{
		Brief: task.Says(task.Request, "", files.Text([]byte(request))), Variables: config.FromEnv(os.Getenv).Models}}
	if err := CheckTaskText(o.Spec.Text); err != nil {
		return o, err
	}
	o.Checkout, err = FindCheckout(dir)
	if err != nil {
		return o, err
	}
	o.Home, err = Home()
	if err != nil {
		return o, err
	}
	if files.Inside(o.Checkout, files.Resolve(o.Home)) {
		return o, fmt.Errorf("the state folder %s is inside the repository, where the agent could change it: set SUREHAND_HOME to a folder outside", o.Home)
	}
	if err := c.apply(&o); err != nil {
		return o, err
	}
	flags := c.settings()
	flags.Image = strings.TrimSpace(image)
	o.Spec.Config, err = LoadSettings(flags, o.Checkout, c.Config)
	return o, err
}

// Resume describes the task's next leg. typed, if there is any, answers its questions.
func (c Choices) Resume(t Task, typed string) (o launch.Options, err error) {
	o = launch.Options{Task: t.ID, Checkout: t.Scope, Spec: t.Spec}
	o.Home, err = Home()
	if err != nil {
		return o, err
	}
	if err := c.apply(&o); err != nil {
		return o, err
	}
	if answer := files.Text([]byte(typed)); answer != "" {
		o.Spec.Brief = o.Spec.Answered(task.Questions(t.Needs()), "The person who made the request says: ", "", answer)
		if err := CheckTaskText(o.Spec.Text); err != nil {
			return o, err
		}
	}
	o.Spec.Variables = config.FromEnv(os.Getenv).Models
	o.Spec.Config, err = c.overStored(t)
	return o, err
}

// overStored keeps the settings that the task began with, since the agent may have changed the repository's config.
// Flags win over them, and so does a model variable that has been changed since.
func (c Choices) overStored(t Task) (config.Config, error) {
	settings := t.Spec.Config
	if c.Config != "" {
		named, err := readConfig(c.Config, config.Parse)
		if err != nil {
			return settings, err
		}
		settings = config.Config{Image: settings.Image}.Over(named).Over(settings)
	}
	upper := c.settings()
	if upper.Models != nil || !slices.Equal(config.FromEnv(os.Getenv).Models, t.Spec.Variables) {
		upper.Models = overVariables(upper).Models
	}
	settings = upper.Over(settings)
	settings.Image = t.Spec.Config.Image // the work so far is there
	return settings, settings.CheckResumed(t.Spec.Config)
}

// ForBatch describes legs in whose settings no repository has a say.
func (c Choices) ForBatch() (o launch.Options, err error) {
	o.Home, err = Home()
	if err != nil {
		return o, err
	}
	if err := c.apply(&o); err != nil {
		return o, err
	}
	o.Spec.Config, err = LoadSettings(c.settings(), "", cmp.Or(c.Config, os.DevNull))
	if err != nil {
		return o, err
	}
	err = AddKeys(&o)
	return o, err
}

// CheckTaskText refuses a request that is empty or too long.
func CheckTaskText(text string) error {
	if text == "" {
		return errors.New(`the task is empty: say what should be done, as in surehand run "Fix the failing test"`)
	}
	if utf8.RuneCountInString(text) > maxTaskRunes {
		return fmt.Errorf("the task is over %d characters: put the details in a file, and name that file in the task", maxTaskRunes)
	}
	return nil
}
