package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/service"
	"github.com/surehand-dev/surehand/runner/task"
)

// servedTasks gives a program's request the meaning that the same flags have for `run` and `resume`.
type servedTasks struct {
	roots   service.Roots
	secrets []string
}

func (s servedTasks) Find(id string) (service.Status, error) {
	t, err := s.read(id)
	if err != nil {
		return service.Status{}, err
	}
	status := service.Status{Schema: service.StatusVersion, Task: t.ID, Workspace: t.Scope, State: service.Stopped}
	switch standing := t.standing(); {
	case t.PID != 0:
		status.State = service.Running
		return status, nil
	case standing == task.Waiting:
		status.State = service.Waiting
	case standing.Final():
		status.State = service.Done
	}
	status.Result = t.report().JSON()
	return status, nil
}

// read leaves out other agents' sessions, which Surehand does not drive.
func (s servedTasks) read(id string) (found shelved, err error) {
	err = withShelf(func(shelf *shelf) (err error) {
		i := slices.IndexFunc(shelf.tasks, func(t ledger.Summary) bool { return t.ID == id && s.roots.Contain(t.Scope) })
		if i < 0 {
			return service.NoTask(id)
		}
		if found, err = shelf.read(shelf.tasks[i]); err == nil && found.Spec.Harness != "" {
			return service.NoTask(id)
		}
		return err
	})
	return found, err
}

func (s servedTasks) Prepare(r service.Request) (launch.Options, error) {
	o, err := s.prepare(r)
	if err != nil {
		err = fault.Usage(err)
	}
	return o, err
}

func (s servedTasks) prepare(r service.Request) (o launch.Options, err error) {
	if err := checkChosenModel(r.Model); err != nil {
		return o, err
	}
	flags := legFlags{Accept: r.Accept, Model: r.Model, Runtime: r.Runtime, Preset: r.Preset}
	if r.Resume != "" {
		o, err = s.resumed(r, flags)
	} else {
		o, err = s.fresh(r, flags)
	}
	if err != nil {
		return o, err
	}
	b := r.Budget
	asked := config.Budget{TaskUSD: orZero(b.TaskUSD), TaskTokens: int(orZero(b.TaskTokens)), Minutes: orZero(b.Minutes), Steps: int(orZero(b.Steps))}
	o.Spec.Config = config.Config{Budget: asked}.Over(o.Spec.Config)
	o.Secrets = slices.Clone(s.secrets)
	err = addKeys(&o)
	return o, cmp.Or(err, o.Spec.Config.Check())
}

func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// checkChosenModel keeps a request from choosing whose key goes to an address that was set for no provider in particular.
func checkChosenModel(name string) error {
	name = strings.ToLower(strings.TrimSpace(name))
	if set := config.FromEnv(os.Getenv).Models; name != "" && len(set) > 0 && set[0].Model == "" && !strings.HasPrefix(name, "compat/") {
		return errors.New("this model's key would go to the server's SUREHAND_BASE_URL: name a compat/ model, or start the server with SUREHAND_MODEL set too")
	}
	return nil
}

func (s servedTasks) fresh(r service.Request, flags legFlags) (o launch.Options, err error) {
	checkout, err := s.checkout(r.Workspace)
	if err != nil {
		return o, err
	}
	command := runCommand{Task: r.Task, legFlags: flags, workspaceFlag: workspaceFlag{Workspace: checkout}}
	if o, err = command.options(); err != nil {
		return o, err
	}
	if set := o.Spec.Config.Image; r.Image == config.Host && set != "" && set != config.Host {
		return o, fmt.Errorf("the settings put this task in a container of %s, and a request cannot turn the sandbox off: leave image out", set)
	}
	o.Spec.Ask, o.Spec.Config.Image = r.Ask, cmp.Or(r.Image, o.Spec.Config.Image)
	return o, nil
}

// checkout holds the folder, its repository and that repository's config to the roots.
func (s servedTasks) checkout(workspace string) (string, error) {
	dir, err := s.roots.Admit("the workspace", workspace)
	if err != nil {
		return "", err
	}
	checkout, err := findCheckout(dir)
	if err != nil {
		return "", fmt.Errorf("%.300q is no folder in a git repository: give one as workspace", workspace)
	}
	if _, err := s.roots.Admit("the workspace's repository", checkout); err != nil {
		return "", err
	}
	settings, err := s.roots.Admit(config.Path, filepath.Join(checkout, config.Path))
	if info, statErr := os.Stat(settings); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is no plain file: replace or delete it", config.Path) // a pipe would hold up every request
	}
	return checkout, err
}

func (s servedTasks) resumed(r service.Request, flags legFlags) (o launch.Options, err error) {
	t, err := s.read(r.Resume)
	if err != nil {
		return o, err
	}
	if t.diedEmpty() {
		return o, fmt.Errorf("task %s died before it had stored anything, and did nothing: start it again", t.ID)
	}
	command := resumeCommand{Answer: r.Answer, legFlags: flags}
	if o, err = command.options(t); err != nil {
		return o, err
	}
	if t.PID == 0 && t.hasDone(o.Spec) {
		return o, service.ErrDone
	}
	return o, t.checkCheckout()
}
