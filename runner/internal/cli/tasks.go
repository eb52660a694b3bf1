package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/result"
)

// shelf is the ledger, opened for looking at.
type shelf struct {
	home string
	book *ledger.Ledger
	// tasks has the most recently driven first.
	tasks []ledger.Summary
}

// task is one of them, read in full.
type task struct {
	ledger.Summary
	*journal.State
}

var errNoTask = errors.New("no task's id starts with")

func withShelf(use func(*shelf) error) (err error) {
	s := &shelf{}
	if s.home, err = home(); err != nil {
		return fault.Usage(err)
	}
	if s.book, err = launch.OpenLedger(s.home); err != nil {
		return err
	}
	defer s.book.Close()
	if s.tasks, err = s.book.Tasks(); err != nil {
		return err
	}
	return use(s)
}

func (s *shelf) read(summary ledger.Summary) (task, error) {
	entries, err := s.book.Entries(summary.ID)
	if err != nil {
		return task{}, err
	}
	state, err := journal.Read(summary.ID, entries)
	return task{summary, state}, err
}

// here lists the tasks of the checkout that dir is in.
func (s *shelf) here(dir string) ([]ledger.Summary, error) {
	checkout, err := findCheckout(dir)
	if err != nil {
		return nil, fault.Usage(err)
	}
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t ledger.Summary) bool { return t.Scope != checkout }), nil
}

// find takes the start of a task's id, which an effect's number may follow. It returns that effect's whole id, or "".
func (s *shelf) find(id string) (found task, effect string, err error) {
	prefix, number, isEffect := strings.Cut(strings.ToLower(strings.TrimSpace(id)), "-")
	matches := slices.DeleteFunc(slices.Clone(s.tasks), func(t ledger.Summary) bool { return prefix == "" || !strings.HasPrefix(t.ID, prefix) })
	switch {
	case len(matches) == 0:
		return found, "", fault.Usage(fmt.Errorf("%w %.40q: see `surehand status`", errNoTask, prefix))
	case len(matches) > 1:
		return found, "", fault.Usage(fmt.Errorf("%d tasks' ids start with %q, such as %s and %s: type more of it",
			len(matches), prefix, matches[0].ID, matches[1].ID))
	case isEffect:
		effect = matches[0].ID + "-" + number
	}
	found, err = s.read(matches[0])
	return found, effect, err
}

// ended is empty if the latest leg never ended.
func (t task) ended() result.Ending {
	if len(t.Legs) == 0 {
		return ""
	}
	return t.Legs[len(t.Legs)-1].Ended
}

// needs leaves out the call that a live driver is running.
func (t task) needs() []result.Need {
	if open := t.Open(); t.PID != 0 && open != nil && open.State == ledger.Started {
		return nil
	}
	return t.Needs()
}

func (t task) standing() string {
	switch ended := t.ended(); {
	case t.Spec.Harness != "":
		return "a session of " + t.Spec.Harness
	case len(t.needs()) > 0:
		return "waiting on you"
	case t.PID != 0:
		return fmt.Sprintf("running (process %d)", t.PID)
	case ended == result.Clean && t.Spec.Ask:
		return "answered"
	case ended == result.Clean:
		return "done, " + strings.ToUpper(strings.ReplaceAll(string(t.Result.Outcome), "_", " "))
	case ended == result.Paused:
		return "paused"
	case ended == result.Limit:
		return "paused at a limit"
	case ended == result.Other:
		return "stopped"
	}
	return "died"
}

// report is the latest leg's, or for one that never ended, what its ledger tells.
func (t task) report() *result.Result {
	report := result.Result{Outcome: result.NotChecked, Ended: result.Crash, Reason: "Its process died."}
	if t.ended() != "" {
		report = *t.Result
	} else {
		t.Account(&report)
		report.Plan, report.Review = nil, nil // they may have seen an earlier change
	}
	if report.NeedsYou = t.needs(); len(report.NeedsYou) == 0 && len(cmp.Or(t.Result, &result.Result{}).NeedsYou) > 0 && t.ended() == result.Paused {
		report.Reason = "You have answered its question."
	}
	return &report
}
