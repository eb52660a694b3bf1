package runtimes

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// hear answers a hook.
func (t *turn) hear(ctx context.Context, v *visit) error {
	var e event
	if err := json.Unmarshal(v.body, &e); err != nil {
		v.refuse("invalid_event", err)
		return nil
	}
	switch e.Name {
	case hookformat.BeforeTool:
		return t.perform(ctx, v, e)
	case hookformat.AtPrompt:
		t.hooked = true
		if t.session.ID == "" {
			t.session.ID = regexp.MustCompile(`^\w[\w-]{0,99}`).FindString(e.Session) // it goes on a command line
		}
	case hookformat.AfterTool, hookformat.AfterFailure:
		if printer, handed := t.handed[e.ID]; handed && e.Input.Command != printer {
			return t.stop("ran a command itself that Surehand had run for it, so that command may have run twice. Use " + t.Program.Package() + ".")
		}
		delete(t.handed, e.ID)
	}
	v.decide(e, hookformat.Decision{})
	return nil
}

// perform takes a call through the gate. The gate runs commands itself, so that it can keep all its promises about them.
func (t *turn) perform(ctx context.Context, v *visit, e event) error {
	if hookformat.ToolNamed(e.Tool).Idle {
		v.decide(e, hookformat.Decision{})
		return nil
	}
	call, lent, err := e.call(t.Program, t.Root)
	if err != nil {
		v.decide(e, deny(err.Error()+"."))
		return nil
	}
	tool := loan{turn: t, before: v, event: e, call: call}
	var lend gate.Lend
	if lent {
		lend = tool.run
	}
	from := len(t.Journal.Messages)
	err = t.Perform(ctx, t.said, call, lend)
	t.said = ""
	if err != nil {
		return err
	}
	result := *t.Journal.Effects[len(t.Journal.Effects)-1].Answer
	for _, message := range t.Journal.Messages[from:] {
		if message.Role == model.User {
			t.untold = append(t.untold, message.Text)
		}
	}
	if tool.ran {
		tool.conclude(result)
		return nil
	}
	result.Text, t.untold = strings.Join(append([]string{result.Text}, t.untold...), "\n\n"), nil
	d := e.handOver(result)
	switch {
	case lent && result.Failed:
		d = deny(result.Text)
	case lent:
		d = deny("Surehand has done this for you, leaving out the files that may not be read:\n" + result.Text)
	case d.Rewritten != nil:
		t.handed[e.ID] = d.Rewritten.Command
	}
	v.decide(e, d)
	return nil
}

// loan is a file tool that the program runs, between its two hooks.
type loan struct {
	*turn
	call          model.Call
	before, after *visit
	// event is the latest of the two.
	event event
	ran   bool
	own   journal.Answer
}

// run is the gate's Lend.
func (l *loan) run(ctx context.Context) (journal.Answer, error) {
	l.before.decide(l.event, hookformat.Decision{})
	l.ran, l.own = true, journal.Answer{Text: "[" + l.Program.Title + " reported no result, which it does when a tool fails]", Failed: true}
	for {
		v, err := l.await(ctx)
		if err != nil || v == nil {
			return l.own, errors.Join(err, l.died(err))
		}
		var e event
		if v.isHook && json.Unmarshal(v.body, &e) == nil && e.Name != hookformat.BeforeTool && e.ID == l.event.ID {
			l.after, l.event, l.own = v, e, e.outcome(l.call)
			return l.own, nil
		}
		l.putOff = append(l.putOff, v)
		if !v.isHook || l.Program.hidesFailures && e.Name == hookformat.BeforeTool {
			return l.own, nil // the program has moved on
		}
	}
}

// died leaves the call in flight, for the next leg to settle.
func (l *loan) died(stopped error) error {
	if stopped != nil {
		return nil
	}
	return l.stop("ended in the middle of a call.")
}

// conclude passes on what the controls have added to the tool's own result.
func (l *loan) conclude(result journal.Answer) {
	if added := strings.TrimSpace(strings.TrimPrefix(result.Text, l.Redact.Replace(l.own.Text))); added != "" {
		l.untold = append([]string{added}, l.untold...)
	}
	if l.after == nil {
		return
	}
	var d hookformat.Decision
	if l.event.Name == hookformat.AfterTool { // OpenCode does not wait for the answer to a failure
		d.Context, l.untold = strings.Join(l.untold, "\n\n"), nil
	}
	l.after.decide(l.event, d)
}
