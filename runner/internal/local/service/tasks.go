package service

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
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/task"
)

// find takes a whole id.
func (s *Service) find(id string) (Status, error) {
	t, err := s.read(id)
	if err != nil {
		return Status{}, err
	}
	status := Status{Schema: "run/v1", Task: t.ID, Workspace: t.Scope, State: Stopped}
	switch standing := t.Standing(); {
	case t.PID != 0:
		status.State = Running
		return status, nil
	case standing == task.Waiting:
		status.State = Waiting
	case standing.Final():
		status.State = Done
	}
	status.Result = t.Report().JSON()
	return status, nil
}

// read leaves out other agents' sessions, which Surehand does not drive.
func (s *Service) read(id string) (found local.Task, err error) {
	err = local.WithStore(func(store *local.Store) (err error) {
		i := slices.IndexFunc(store.Tasks, func(t ledger.Summary) bool { return t.ID == id && s.roots.Contain(t.Scope) })
		if i < 0 {
			return noTask(id)
		}
		found, err = store.Read(store.Tasks[i])
		if err == nil && found.Spec.Harness != "" {
			return noTask(id)
		}
		return err
	})
	return found, err
}

// prepare gives a request the meaning that the same flags have for `run` and `resume`, and changes nothing.
func (s *Service) prepare(r Request) (o launch.Options, err error) {
	if err := checkChosenModel(r.Model); err != nil {
		return o, err
	}
	choices := local.Choices{Accept: r.Accept, Model: r.Model, Runtime: r.Runtime, Preset: r.Preset}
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
	o.Secrets = slices.Clone(s.secrets)
	err = local.AddKeys(&o)
	return o, cmp.Or(err, o.Spec.Config.Check())
}

func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// checkChosenModel keeps a request from choosing whose key goes to an address that was set for no provider in particular.
func checkChosenModel(name string) error {
	name = lowerTrimmed(name)
	if set := config.FromEnv(os.Getenv).Models; name != "" && len(set) > 0 && set[0].Model == "" && !strings.HasPrefix(name, "compat/") {
		return errors.New("this model's key would go to the server's SUREHAND_BASE_URL: name a compat/ model, or start the server with SUREHAND_MODEL set too")
	}
	return nil
}

func (s *Service) fresh(r Request, choices local.Choices) (o launch.Options, err error) {
	checkout, err := s.checkout(r.Workspace)
	if err != nil {
		return o, err
	}
	o, err = choices.Start(r.Task, checkout, "")
	if err != nil {
		return o, err
	}
	switch set := o.Spec.Config; {
	case r.Image == config.Host && set.Image != config.Host:
		return o, errors.New("a request cannot turn the sandbox off: leave image out, or start the server with SUREHAND_IMAGE=host")
	case r.Image == config.Local && set.Image != "" && !set.OnMachine():
		return o, fmt.Errorf("the settings put this task in a container of %s, and a request cannot take it out: leave image out", set.Image)
	}
	o.Spec.Ask, o.Spec.Config.Image = r.Ask, cmp.Or(r.Image, o.Spec.Config.Image)
	return o, nil
}

// checkout requires the folder, its repository and that repository's config to lie under the roots.
func (s *Service) checkout(workspace string) (string, error) {
	dir, err := s.roots.Admit("the workspace", workspace)
	if err != nil {
		return "", err
	}
	checkout, err := local.FindCheckout(dir)
	if err != nil {
		return "", fmt.Errorf("%.300q is no folder in a git repository: give one as workspace", workspace)
	}
	if _, err := s.roots.Admit("the workspace's repository", checkout); err != nil {
		return "", err
	}
	settings, err := s.roots.Admit(config.Path, filepath.Join(checkout, config.Path))
	if info, statErr := os.Stat(settings); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is no plain file: replace or delete it", config.Path) // a pipe would block every request
	}
	return checkout, err
}

func (s *Service) resumed(r Request, choices local.Choices) (o launch.Options, err error) {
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
		return o, errDone
	}
	return o, t.CheckCheckout()
}
