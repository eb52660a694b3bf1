package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	recentTasks = 20
	timeLayout  = "2006-01-02 15:04"
)

type statusCommand struct {
	All bool `help:"List all tasks, and not only the latest 20."`
	workspaceFlag
}

func (c *statusCommand) Run(stdout io.Writer) error {
	return local.WithStore(func(s *local.Store) error {
		tasks, err := s.Here(c.Workspace)
		if err != nil {
			return err
		}
		if len(tasks) == 0 {
			fmt.Fprintln(stdout, "No task has run in this checkout. Start one with `surehand run`.")
			return nil
		}
		if !c.All {
			tasks = tasks[:min(recentTasks, len(tasks))]
		}
		table := newTable(stdout)
		var next strings.Builder
		err = s.ReadEach(tasks, func(i int, t local.Task) {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.ID, standingText(t), t.Acquired.Format(timeLayout), text.OneLine(t.Spec.Text, 60))
			if len(t.Waiting()) > 0 {
				next.WriteString(questions(t))
			} else if i == 0 && t.PID == 0 && len(t.Legs) > 0 && !t.Report().OK() && t.PolicyStop == "" {
				fmt.Fprintf(&next, "\nTo carry on: surehand resume %s\n", t.ID)
			}
		})
		return errors.Join(err, table.Flush(), printPending(stdout, next.String()))
	})
}

type blockedCommand struct{}

func (blockedCommand) Run(stdout io.Writer) error {
	return local.WithStore(func(s *local.Store) (err error) {
		var list strings.Builder
		err = s.ReadEach(s.Tasks, func(_ int, t local.Task) {
			if len(t.Waiting()) > 0 {
				fmt.Fprintf(&list, "\nIn %s: %s%s", text.OneLine(t.Scope, 500), text.OneLine(t.Spec.Text, 60), questions(t))
			}
		})
		if list.Len() == 0 && err == nil {
			fmt.Fprintln(stdout, "Nothing waits for you.")
		}
		return errors.Join(err, printPending(stdout, strings.TrimPrefix(list.String(), "\n")))
	})
}

// printPending makes the exit code say whether there was anything to print.
func printPending(stdout io.Writer, text string) error {
	if text == "" {
		return nil
	}
	fmt.Fprint(stdout, text)
	return errReported
}

// questions says what to answer, and how.
func questions(t local.Task) string {
	if t.PID != 0 {
		return fmt.Sprintf("\nProcess %d is asking about %s at its terminal.\n", t.PID, t.Waiting()[0].ID)
	}
	var out strings.Builder
	for _, need := range t.Waiting() {
		if need.Kind == result.NeedsAnswer {
			fmt.Fprintf(&out, "\n%s asks:\n%sAnswer with `surehand resume %[1]s --answer TEXT`.\n", t.ID, verbatim(need.Action))
			continue
		}
		question := "\n%[1]s needs your approval (%[2]s):\n%[3]sAllow it with `surehand approve %[1]s`, or refuse with `surehand deny %[1]s`.\n"
		if need.Kind == result.NeedsOutcome {
			question = "\nDid %[1]s take effect (%[2]s)?\n%[3]sIf it did: `surehand resolve %[1]s --landed`. To run it again: `surehand resolve %[1]s --retry`.\n"
		}
		fmt.Fprintf(&out, question, need.ID, text.OneLine(need.Why, 500), verbatim(need.Action))
	}
	return out.String()
}

func standingText(t local.Task) string {
	switch standing := t.Standing(); {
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

type showCommand struct {
	ID string `arg:"" help:"The start of a task's id, or a call's id."`

	origin Origin
}

func (c *showCommand) Run(ctx context.Context, stdout io.Writer) error {
	return local.WithStore(func(s *local.Store) error {
		t, effectID, err := s.Find(c.ID)
		if errors.Is(err, local.ErrNoTask) && c.origin.Show != nil {
			if found, unread := c.origin.Show(ctx, stdout, c.ID); found {
				return unread
			} else if unread != nil {
				return fmt.Errorf("%w. The tasks on origin could not be read: %w", err, unread)
			}
		}
		if err != nil {
			return err
		}
		if effectID == "" {
			return showTask(stdout, t)
		}
		i := slices.IndexFunc(t.Effects, func(e journal.Effect) bool { return e.ID == effectID })
		if i < 0 {
			return fault.Usage(fmt.Errorf("task %s has no call %.40q: see `surehand show %s`", t.ID, effectID, t.ID))
		}
		effect := t.Effects[i]
		fmt.Fprintf(stdout, "Call %s: %s\n%s", effect.ID, fate(t, effect), verbatim(tools.Spell(effect.Call)))
		if effect.Answer != nil {
			fmt.Fprintf(stdout, "The agent was told:\n%s", verbatim(effect.Answer.Text))
		} else if len(t.Waiting()) > 0 {
			fmt.Fprint(stdout, questions(t))
		}
		return nil
	})
}

func showTask(stdout io.Writer, t local.Task) error {
	table := newTable(stdout)
	fmt.Fprintf(table, "Task %s, %s, in %s\n%s", t.ID, standingText(t), text.OneLine(t.Scope, 500), verbatim(t.Spec.Text))
	if len(t.Legs) > 0 {
		fmt.Fprintln(table, "\nLegs")
	}
	for i, leg := range t.Legs {
		ending := cmp.Or(string(leg.Ended), "died")
		if leg.Ended == "" && i == len(t.Legs)-1 && t.PID != 0 {
			ending = "running"
		}
		fmt.Fprintf(table, "  %d\t%s\t%s\t%s\n", leg.Number, leg.Began.Local().Format(timeLayout), leg.Lasted.Round(time.Second), ending)
	}
	if len(t.Effects) > 0 {
		fmt.Fprintln(table, "\nCalls")
	}
	for _, effect := range t.Effects {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", effect.ID, fate(t, effect), text.OneLine(tools.Describe(effect.Call), 100))
	}
	if t.PID == 0 && t.Spec.Harness == "" {
		fmt.Fprint(table, "\n", t.Report().Text())
	}
	return table.Flush()
}

// fate claims no result for a call that another program ran.
func fate(t local.Task, effect journal.Effect) string {
	switch {
	case t.Spec.Harness != "" && effect.Started:
		return "passed on"
	case effect.State != ledger.Done:
		return string(effect.State)
	case !effect.Started:
		return "not run"
	case effect.Answer.Failed:
		return "failed"
	case effect.Remote:
		return "done, remote"
	}
	return "done"
}
