package laptop

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/text"
)

// Replay judges a session's calls by the project's rules, and prints each verdict beside the recorded one. It runs nothing.
func (h Harness) Replay(ctx context.Context, p Project, task string, entries []ledger.Entry, out io.Writer) error {
	notes, err := journal.HookNotes(entries)
	if err != nil {
		return err
	}
	var leftOut []string
	p.Config.Controls = slices.DeleteFunc(slices.Clone(p.Config.Controls), func(c config.Control) bool {
		unfit := needsWorkspace(c) || c.Go != ""
		if unfit {
			leftOut = append(leftOut, c.Name)
		}
		return unfit
	})
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Call\tThen\tNow\tWhat")
	j := &journal.Journal{State: &journal.State{Task: task}}
	differ, cut := 0, 0
	for _, note := range notes {
		if note.Spec != nil && !note.Repeated {
			// For the flags that context sets. Whatever stops the work here stops each call too.
			_, _ = h.apply(ctx, p, j, atPrompt, hookformat.Event{Prompt: note.Spec.Text})
		}
		if note.Verdict == "" || note.Message == nil || len(note.Message.Calls) != 1 {
			continue
		}
		call := note.Message.Calls[0]
		ev := hookformat.Event{Tool: strings.TrimPrefix(call.Name, h.name+":"), Dir: note.Dir}
		ev.Input, _ = json.Marshal(call.Arguments) // a string always encodes
		var v verdict
		now, why := "not judged", "only its start was recorded"
		if note.Cut {
			cut++
		} else {
			v, err = h.apply(ctx, p, j, beforeTool, ev)
			if err != nil {
				v = verdict{halt: err.Error()}
			}
			now, why = v.summary()
			if now != note.Verdict {
				differ++
			}
		}
		h.recordCall(j, ev, v)
		if why != "" {
			why = " (" + text.OneLine(why, 300) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s%s\n", ledger.EffectID(task, len(j.Effects)), note.Verdict, now, text.OneLine(tools.Describe(call), 100), why)
	}
	fmt.Fprintf(table, "\nCalls: %d. With another verdict now: %d. Not judged: %d. Nothing was run.\n", len(j.Effects), differ, cut)
	if len(leftOut) > 0 {
		fmt.Fprintf(table, "Left out, since they need a command or the files as they were: %s.\n", strings.Join(leftOut, ", "))
	}
	return table.Flush()
}
