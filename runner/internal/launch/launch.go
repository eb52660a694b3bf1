// Package launch puts together what a leg needs: a model, the settings, and the task in the ledger.
package launch

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/progress"
)

// minSecretBytes keeps a placeholder key such as "none" from being blanked out of all text.
const minSecretBytes = 12

// Options describe a leg.
type Options struct {
	Task     string
	Leg      int
	Text     string
	Config   config.Config
	Checkout string
	// Home holds the ledger, and a folder for each task.
	Home    string
	Getenv  func(string) string
	Secrets []string
	Log     io.Writer
}

// SettingsError is a fault in what the user asked for, found before anything was done.
type SettingsError struct{ error }

// BadSettings marks err as the user's to fix.
func BadSettings(err error) error { return SettingsError{err} }

func (e SettingsError) Unwrap() error { return e.error }

// ExitCode is that of wrong usage.
func (SettingsError) ExitCode() int { return 2 }

// OpenLedger opens the one ledger under home.
func OpenLedger(home string) (*ledger.Ledger, error) {
	return ledger.Open(filepath.Join(home, "ledger.db"))
}

// Local prepares a leg in a person's own checkout.
func Local(o Options) (l *leg.Leg, release func(), err error) {
	if o.Config.Image == "" {
		o.Config.Image = config.Host
	}
	o.Config = withProject(o.Config, fromFiles(o.Checkout))
	return start(o, false)
}

// Disposable prepares a leg in a checkout that was made for it.
func Disposable(o Options) (l *leg.Leg, release func(), err error) {
	o.Config = withProject(o.Config, fromHead(o.Checkout))
	return start(o, true)
}

func start(o Options, disposable bool) (*leg.Leg, func(), error) {
	o.Config = o.Config.WithDefaults()
	chosen, why, err := chooseModel(o.Config.Models, o.Getenv)
	if err != nil {
		return nil, nil, BadSettings(err)
	}
	l := &leg.Leg{Number: o.Leg, Model: chosen, Checkout: o.Checkout, Disposable: disposable,
		StateDir: filepath.Join(o.Home, "tasks", o.Task), Secrets: secretsOf(o)}
	if err := os.MkdirAll(l.StateDir, 0o700); err != nil {
		return nil, nil, err
	}
	book, err := OpenLedger(o.Home)
	if err != nil {
		return nil, nil, err
	}
	task, err := book.Acquire(o.Task, ledger.Claim{Scope: o.Checkout})
	if err != nil {
		book.Close()
		return nil, nil, err
	}
	release := func() {
		task.Release()
		book.Close()
	}
	if l.Journal, err = journal.Open(task); err != nil {
		release()
		return nil, nil, err
	}
	l.Journal.Note(journal.Note{Spec: &journal.Spec{Text: o.Text, Config: o.Config}})
	l.Progress = progress.New(o.Log, leg.Redactor(l.Secrets))
	l.Progress.Stage("Task %s, with %s%s, %s.", o.Task, chosen.Name(), why, where(o))
	return l, release, nil
}

func where(o Options) string {
	if o.Config.Image == config.Host {
		return "in " + o.Checkout + " (not sandboxed)"
	}
	return "in a container of " + o.Config.Image
}

// chooseModel takes the first listed model whose key is set. With none listed, the key that is set decides.
func chooseModel(listed []config.Model, getenv func(string) string) (chosen model.Model, why string, err error) {
	var choice config.Model
	if len(listed) > 0 {
		choice = listed[max(0, slices.IndexFunc(listed, func(m config.Model) bool { return model.HasKey(m.Model, getenv) }))]
	}
	if choice.Model == "" {
		why = " (no model was named, and that provider's key is set)"
	}
	chosen, err = model.Open(model.Choice{Model: choice.Model, BaseURL: choice.BaseURL, Context: choice.Context}, getenv)
	return chosen, why, err
}

func secretsOf(o Options) []string {
	secrets := slices.Clone(o.Secrets)
	for _, name := range append(model.KeyVariables(), "GITHUB_TOKEN", "GH_TOKEN") {
		secrets = append(secrets, strings.TrimSpace(o.Getenv(name)))
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minSecretBytes })
}
