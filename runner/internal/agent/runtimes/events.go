package runtimes

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	// maxHandedBytes keeps a result, in base64, within what Linux takes as one argument.
	maxHandedBytes = 64 << 10
	maxKeptBytes   = 4 << 10
)

// event has its tool's arguments decoded.
type event struct {
	hookformat.Event
	Input hookformat.Given `json:"tool_input"`
}

// outcome is what the ledger keeps of a tool that the program ran.
func (e event) outcome(call model.Call) journal.Answer {
	text := string(e.Output)
	switch {
	case e.Name == hookformat.AfterFailure:
		return journal.Answer{Text: clip(hookformat.Text(e.Error), maxKeptBytes), Failed: true}
	case json.Unmarshal(e.Output, &text) != nil && (call.Name == "write" || call.Name == "edit"):
		text = "Saved." // Claude Code repeats the whole file
	}
	return journal.Answer{Text: clip(text, maxKeptBytes)}
}

func deny(why string) hookformat.Decision { return hookformat.Decision{Permission: "deny", Why: why} }

// handOver gives the program the result of a command that the gate has run, as a command that only prints it.
func (e event) handOver(result journal.Answer) hookformat.Decision {
	text, code := clip(result.Text, maxHandedBytes), 0
	if e.TakesResult {
		return hookformat.Decision{Result: text}
	}
	if result.Failed {
		code = min(max(result.ExitCode, 1), 255)
	}
	printer := fmt.Sprintf("printf %%s %s | base64 -d; (exit %d)", base64.StdEncoding.EncodeToString([]byte(text)), code)
	return hookformat.Decision{Permission: "allow", Rewritten: &hookformat.Rewrite{Command: printer}}
}

func (v *visit) decide(e event, d hookformat.Decision) {
	v.answer <- answer{http.StatusOK, []byte(toJSON(hookformat.Reply{Decision: d}.Nest(e.Name)))}
}

// refuse words an error so that each program's client understands it.
func (v *visit) refuse(code string, err error) {
	v.answer <- answer{http.StatusBadRequest, fmt.Appendf(nil,
		`{"type":"error","error":{"type":"invalid_request_error","code":%q,"message":%s}}`, code, toJSON(err.Error()))}
}

// clip keeps both ends.
func clip(s string, most int) string { return text.Ends(s, most, most/2, "[…]") }
