package local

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

// Served gives a program's request the meaning that the same flags have for `run` and `resume`.
type Served struct {
	Roots   service.Roots
	Secrets []string
}

// Find takes a whole id.
func (s Served) Find(id string) (service.Status, error) {
	t, err := s.read(id)
	if err != nil {
		return service.Status{}, err
	}
	status := service.Status{Schema: service.StatusVersion, Task: t.ID, Workspace: t.Scope, State: service.Stopped}
	switch standing := t.Standing(); {
	case t.PID != 0:
		status.State = service.Running
		return status, nil
	case standing == task.Waiting:
		status.State = service.Waiting
	case standing.Final():
		status.State = service.Done
	}
	status.Result = t.Report().JSON()
	return status, nil
}

// read leaves out other agents' sessions, which Surehand does not drive.
func (s Served) read(id string) (found Task, err error) {
	err = WithStore(func(store *Store) (err error) {
		i := slices.IndexFunc(store.Tasks, func(t ledger.Summary) bool { return t.ID == id && s.Roots.Contain(t.Scope) })
		if i < 0 {
			return service.NoTask(id)
		}
		found, err = store.Read(store.Tasks[i])
		if err == nil && found.Spec.Harness != "" {
			return service.NoTask(id)
		}
		return err
	})
	return found, err
}

// Prepare turns a request into a leg's options, and changes nothing.
func (s Served) Prepare(r service.Request) (launch.Options, error) {
	o, err := s.prepare(r)
	if err != nil {
		err = fault.Usage(err)
	}
	return o, err
}

func (s Served) prepare(r service.Request) (o launch.Options, err error) {
	if err := checkChosenModel(r.Model); err != nil {
		return o, err
	}
	choices := Choices{Accept: r.Accept, Model: r.Model, Runtime: r.Runtime, Preset: r.Preset}
	if r.Resume != "" {
		o, err = s.resumed(r, choices)
	} else {
		o, err = s.fresh(r, choices)
	}
	if err != nil {
		return o, err
	}
	b := r.Budget
	asked := config.Budget{TaskUSD: orZero(b.TaskUSD), TaskTokens: int(orZero(b.TaskTokens)), Minutes: orZero(b.Minutes), Steps: int(orZero(b.Steps))}
	o.Spec.Config = config.Config{Budget: asked}.Over(o.Spec.Config)
	o.Secrets = slices.Clone(s.Secrets)
	err = AddKeys(&o)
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

func (s Served) fresh(r service.Request, choices Choices) (o launch.Options, err error) {
	checkout, err := s.checkout(r.Workspace)
	if err != nil {
		return o, err
	}
	o, err = choices.Start(r.Task, checkout, "")
	if err != nil {
		return o, err
	}
	if set := o.Spec.Config.Image; r.Image == config.Host && set != "" && set != config.Host {
		return o, fmt.Errorf("the settings put this task in a container of %s, and a request cannot turn the sandbox off: leave image out", set)
	}
	o.Spec.Ask, o.Spec.Config.Image = r.Ask, cmp.Or(r.Image, o.Spec.Config.Image)
	return o, nil
}

// checkout requires the folder, its repository and that repository's config to lie under the roots.
func (s Served) checkout(workspace string) (string, error) {
	dir, err := s.Roots.Admit("the workspace", workspace)
	if err != nil {
		return "", err
	}
	checkout, err := FindCheckout(dir)
	if err != nil {
		return "", fmt.Errorf("%.300q is no folder in a git repository: give one as workspace", workspace)
	}
	if _, err := s.Roots.Admit("the workspace's repository", checkout); err != nil {
		return "", err
	}
	settings, err := s.Roots.Admit(config.Path, filepath.Join(checkout, config.Path))
	if info, statErr := os.Stat(settings); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is no plain file: replace or delete it", config.Path) // a pipe would block every request
	}
	return checkout, err
}

func (s Served) resumed(r service.Request, choices Choices) (o launch.Options, err error) {
	t, err := s.read(r.Resume)
	if err != nil {
		return o, err
	}
	if t.DiedEmpty() {
		return o, fmt.Errorf("task %s died before it had stored anything, and did nothing: start it again", t.ID)
	}
	o, err = choices.Resume(t, r.Answer)
	if err != nil {
		return o, err
	}
	if t.PID == 0 && t.HasDone(o.Spec) {
		return o, service.ErrDone
	}
	return o, t.CheckCheckout()
}
