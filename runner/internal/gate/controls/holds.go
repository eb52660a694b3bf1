package controls

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/control"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

const (
	// protectKey is that of the rule which stands for the top-level protect list. It comes first.
	protectKey    = "protect"
	pathsToRelate = 10
)

// PutBack undoes what has happened to protected paths outside a finished call, as before a crash. The agent hears of it later.
func (e *Engine) PutBack(ctx context.Context) (err error) {
	defer e.save()
	if e.held == nil {
		if e.held, err = e.toHold(ctx, nil); err != nil {
			return err
		}
	}
	return e.hold(ctx, e.held, e.owe)
}

func (e *Engine) owe(_ rule, text string) { e.state.Owed = append(e.state.Owed, text) }

// Release lets a person change those paths between legs.
func (e *Engine) Release(ctx context.Context) error {
	_, err := e.Sandbox.Hold(ctx, nil)
	e.held = nil
	return err
}

// undo puts back what a call has done to held paths. That counts as an objection.
func (e *Engine) undo(ctx context.Context, out *outcome) error {
	return e.hold(ctx, e.held, func(r rule, text string) {
		out.blocks = append(out.blocks, text)
		e.raise(r.Sets)
		e.count(r, afterTool, text)
	})
}

// holdFor readies the sandbox for a call that may write.
func (e *Engine) holdFor(ctx context.Context, call gate.Call) error {
	rules, err := e.toHold(ctx, &call)
	if err == nil && !slices.EqualFunc(rules, e.held, func(a, b rule) bool { return a.key == b.key }) {
		err = e.hold(ctx, rules, e.owe)
	}
	if err == nil && e.edited == "" {
		_, err = e.noticeEdit(ctx)
	}
	return err
}

// toHold leaves out a rule that has asked about this very call: since the call starts, a person has approved it.
func (e *Engine) toHold(ctx context.Context, call *gate.Call) ([]rule, error) {
	rules := []rule{}
	err := e.each(ctx, func(r rule) bool { return len(r.BlockWrite) > 0 && !e.Hooked }, func(r rule) (err error) {
		asked := ""
		if call != nil && r.Verdict == string(control.Ask) {
			asked, err = e.fault(ctx, r, *call)
		}
		if asked == "" {
			rules = append(rules, r)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return rules, nil
}

func (e *Engine) hold(ctx context.Context, rules []rule, tell func(rule, string)) error {
	if len(rules)+len(e.held) == 0 {
		return nil
	}
	var holds []snapshot.Globs
	for _, r := range rules {
		holds = append(holds, r.BlockWrite)
	}
	putBack, err := e.Sandbox.Hold(ctx, holds)
	if err != nil {
		return fmt.Errorf("%w: %w", gate.ErrNotPutBack, err)
	}
	e.held = rules
	for i, paths := range putBack {
		if len(paths) == 0 {
			continue
		}
		r, list := rules[i], strings.Join(paths[:min(len(paths), pathsToRelate)], ", ")
		if len(paths) > pathsToRelate {
			list += " and more"
		}
		e.change = nil
		e.record(r, "put_back", list)
		e.Progress.Detail("put back: " + list)
		tell(r, r.undone(list))
	}
	return nil
}

func (r rule) undone(paths string) string {
	switch {
	case r.key == protectKey:
		return "Surehand has undone your change to " + paths + ", which the config protects. If the task cannot be done without that, say so."
	case r.Verdict == string(control.Ask):
		return r.explained("the control "+r.Name+" has undone your change to "+paths) + ". Use write or edit, so that a person can approve it"
	}
	return r.explained("the control " + r.Name + " has undone your change to " + paths)
}
