package laptop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
)

// readEvent takes Copilot's own spellings as the others'.
func readEvent(kind string, in io.Reader) (ev hookformat.Event, err error) {
	content, err := io.ReadAll(io.LimitReader(in, hookformat.MaxEventBytes+1))
	if err != nil {
		return ev, err
	}
	if len(content) > hookformat.MaxEventBytes {
		return ev, fmt.Errorf("the event is over %d MiB; make a smaller call", hookformat.MaxEventBytes>>20)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &ev); err != nil {
		return ev, fmt.Errorf("the event on standard input is not the JSON object that a harness sends: %w", err)
	}
	ev.Session, ev.Tool = cmp.Or(ev.Session, ev.CopilotSession), cmp.Or(ev.Tool, ev.CopilotTool)
	ev.CopilotOutput.Text = cmp.Or(ev.CopilotOutput.Text, ev.CopilotResult.Text)
	if ev.Input == nil {
		ev.Input = ev.CopilotInput
	}
	if ev.Session == "" || ev.Tool == "" && (kind == beforeTool || kind == afterTool) {
		return ev, errors.New("the event names no session, or no tool; upgrade the harness and Surehand")
	}
	return ev, nil
}

// verdict is what the controls make of an event. A guard that failed, or one that failed the request, sets halt.
type verdict struct {
	block, ask, tell, halt string
	// writes means that a call was let through which may change something.
	writes bool
}

const passedOn, asked, blocked = "passed on", "asked", "blocked"

// summary is for a verdict on a call.
func (v verdict) summary() (word, why string) {
	switch {
	case v.halt+v.block != "":
		return blocked, v.halt + v.block
	case v.ask != "":
		return asked, v.ask
	}
	return passedOn, ""
}

// answer never says "allow", which would skip the harness's own permission rules.
func (h Harness) answer(kind string, ev hookformat.Event, v verdict, out io.Writer) error {
	var r hookformat.Reply
	refusal := cmp.Or(v.halt, v.block)
	switch {
	case kind == beforeTool && refusal != "":
		r.Permission, r.Why = "deny", "Surehand did not let this call run: "+refusal
	case kind == beforeTool && v.ask != "":
		r.Permission, r.Why = "ask", "Surehand: "+v.ask
	case kind == afterTool:
		r.Context = strings.TrimSpace(v.tell + "\n" + v.halt)
	case h.flat && v.halt != "":
		return errors.New(v.halt)
	case kind == atStop && v.halt != "":
		r.Warning = "Surehand has not passed this work: " + v.halt // to send the agent back now would never end
	case refusal != "":
		r.Verdict, r.Reason = "block", refusal
	default:
		r.Context = v.tell
	}
	if kind == afterTool && v.halt != "" && !h.flat {
		r.Warning = "Surehand: " + v.halt
	}
	if !h.flat {
		r = r.Nest(cmp.Or(ev.Name, h.theirName(kind)))
	}
	if r == (hookformat.Reply{}) {
		return nil
	}
	return json.NewEncoder(out).Encode(r)
}

// theirName is empty if kind is no event.
func (h Harness) theirName(kind string) string {
	for _, hook := range h.hooks {
		if hook.ours == kind {
			return hook.theirs
		}
	}
	return ""
}
