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
	"github.com/surehand-dev/surehand/runner/task"
)

// shelf is the ledger, opened for looking at.
type shelf struct {
	home string
	book *ledger.Ledger
	// tasks has the most recently driven first.
	tasks []ledger.Summary
}

// shelved is one of them, read in full.
type shelved struct {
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

func (s *shelf) read(summary ledger.Summary) (shelved, error) {
	entries, err := s.book.Entries(summary.ID)
	if err != nil {
		return shelved{}, err
	}
	state, err := journal.Read(summary.ID, entries)
	return shelved{summary, state}, err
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
func (s *shelf) find(id string) (found shelved, effect string, err error) {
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
func (t shelved) ended() result.Ending {
	if len(t.Legs) == 0 {
		return ""
	}
	return t.Legs[len(t.Legs)-1].Ended
}

// needs leaves out the call that a live driver is running.
func (t shelved) needs() []result.Need {
	if open := t.Open(); t.PID != 0 && open != nil && open.State == ledger.Started {
		return nil
	}
	return t.Needs()
}

func (t shelved) standing() task.Standing {
	switch ended := t.ended(); {
	case len(t.needs()) > 0:
		return task.Waiting
	case t.PID != 0:
		return task.Running
	case ended == result.Clean && t.Spec.Ask:
		return task.Answered
	case ended == result.Clean:
		return task.Done
	case ended == result.Paused:
		return task.Paused
	case ended == result.Limit:
		return task.AtLimit
	case ended == result.Other:
		return task.Stopped
	}
	return task.Died
}

func (t shelved) standingText() string {
	switch standing := t.standing(); {
	case t.Spec.Harness != "":
		return "a session of " + t.Spec.Harness
	case standing == task.Running:
		return fmt.Sprintf("%s (process %d)", standing, t.PID)
	case standing == task.Done:
		return fmt.Sprintf("%s, %s", standing, strings.ToUpper(strings.ReplaceAll(string(t.Result.Outcome), "_", " ")))
	default:
		return string(standing)
	}
}

// report is the latest leg's, or for one that never ended, what its ledger tells.
func (t shelved) report() *result.Result {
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
