//go:build linux

package action_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/internal/modeltest"
)

// listCommits ends each task. A runner's own commits are not pushed, so this is how they are counted there.
var listCommits = modeltest.Bash("git log --format=%s")

// carryOut scripts an agent with no memory but its conversation: it makes the first call that it cannot see there.
func carryOut(runtime string, effects []effect, server string) func(modeltest.Request) modeltest.Turn {
	var turns []modeltest.Turn
	for _, e := range effects {
		turns = append(turns, e.turn(server))
	}
	turns = append(turns, listCommits)
	return func(request modeltest.Request) modeltest.Turn {
		for _, turn := range turns {
			if _, seen := resultOf(runtime, turn, request.Messages); !seen {
				return inWordsOf(runtime, turn)
			}
		}
		return modeltest.Say("Done.")
	}
}

// spell gives a turn's call as Surehand's record shows it, and as a command for another program's shell.
func spell(turn modeltest.Turn) (recorded, command string) {
	call := turn.Calls[0]
	var bash struct{ Command string }
	if json.Unmarshal([]byte(call.Arguments), &bash) == nil && call.Name == "bash" {
		return bash.Command, bash.Command
	}
	recorded = call.Name + " " + call.Arguments
	return recorded, "surehand-tool " + recorded
}

func inWordsOf(runtime string, turn modeltest.Turn) modeltest.Turn {
	_, command := spell(turn)
	switch runtime {
	case "claude-code":
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "Bash", Arguments: fmt.Sprintf(`{"command":%q}`, command)}}}
	case "codex":
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "exec_command", Arguments: fmt.Sprintf(`{"cmd":%q}`, command)}}}
	case "opencode":
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "bash", Arguments: fmt.Sprintf(`{"command":%q,"timeout":60000}`, command)}}}
	}
	return turn
}

// resultOf finds a turn's result in the conversation itself, or in the record that a resumed program is told.
func resultOf(runtime string, turn modeltest.Turn, messages []modeltest.Message) (text string, seen bool) {
	recorded, _ := spell(turn)
	for i, message := range slices.Backward(messages) {
		if _, rest, told := strings.Cut(message.Text, "You called:\n> "+recorded+"\n\nIts result:\n> "); told {
			text, _, _ = strings.Cut(rest, "\n\n")
			return strings.ReplaceAll(text, "\n> ", "\n"), true
		}
		if slices.Equal(message.Calls, inWordsOf(runtime, turn).Calls) {
			return messages[i+1].Text, true
		}
	}
	return "", false
}

// commitsListed is what git told the agent at the end of its last conversation.
func commitsListed(runtime string, model *modeltest.Server) string {
	requests := model.Requests()
	text, _ := resultOf(runtime, listCommits, requests[len(requests)-1].Messages)
	return text
}

// resumesSession reports whether a program remembers a result of its own from before an interruption.
func resumesSession(request modeltest.Request) bool {
	told := slices.IndexFunc(request.Messages, func(m modeltest.Message) bool { return strings.Contains(m.Text, "The work was interrupted") })
	return told > 0 && slices.ContainsFunc(request.Messages[:told], func(m modeltest.Message) bool { return m.Role == "tool" })
}
