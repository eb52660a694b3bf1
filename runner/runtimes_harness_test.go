//go:build ci

package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
)

const realKey = "the-real-key-0123456789"

// dialect words a scripted turn in the tools of one runtime.
type dialect struct {
	runtime, model string
	bash           func(command string) modeltest.Turn
	write          func(path, content string) modeltest.Turn
	// read is nil where files are read through the shell.
	read func(path string) modeltest.Turn
}

func toolCall(name string, pairs ...any) modeltest.Turn {
	arguments := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i].(string)] = pairs[i+1]
	}
	encoded, _ := json.Marshal(arguments)
	return modeltest.Turn{Calls: []modeltest.Call{{Name: name, Arguments: string(encoded)}}}
}

var (
	claudeCode = dialect{runtime: "claude-code", model: "anthropic/claude-sonnet-5-5",
		bash: func(command string) modeltest.Turn { return toolCall("Bash", "command", command) },
		write: func(path, content string) modeltest.Turn {
			return toolCall("Write", "file_path", path, "content", content)
		},
		read: func(path string) modeltest.Turn { return toolCall("Read", "file_path", path) },
	}
	// With this model, Codex's tools are functions in a script.
	codex = dialect{runtime: "codex", model: "openai/gpt-6.1-sol",
		bash: func(command string) modeltest.Turn {
			return modeltest.Custom("exec", fmt.Sprintf("text((await tools.exec_command({cmd: %q})).output)", command))
		},
		write: func(path, content string) modeltest.Turn {
			patch := "*** Begin Patch\n*** Add File: " + path + "\n+" + strings.TrimSpace(content) + "\n*** End Patch"
			return modeltest.Custom("exec", fmt.Sprintf("text(await tools.apply_patch(%q))", patch))
		},
	}
	openCode = dialect{runtime: "opencode", model: "compat/scripted",
		bash: func(command string) modeltest.Turn { return toolCall("bash", "command", command, "timeout", 60_000) },
		write: func(path, content string) modeltest.Turn {
			return toolCall("write", "filePath", path, "content", content)
		},
		read: func(path string) modeltest.Turn { return toolCall("read", "filePath", path) },
	}
)

// forEachRuntime runs the real programs that .ci/install has installed.
func forEachRuntime(t *testing.T, test func(*testing.T, dialect)) {
	t.Parallel()
	for _, d := range []dialect{claudeCode, codex, openCode} {
		t.Run(d.runtime, func(t *testing.T) { test(t, d) })
	}
}

// host scripts a model that gives each turn once, in order, and demands the real key.
func (d dialect) host(w *world, turns ...modeltest.Turn) {
	if _, err := os.Stat(filepath.Join(os.Getenv("AGENTS_PATH"), "claude")); err != nil {
		w.t.Fatal("the agents are missing: run .ci/install, and source .ci/env.sh")
	}
	w.script(func(modeltest.Request) modeltest.Turn {
		if asked := len(w.model.Requests()); asked <= len(turns) {
			return turns[asked-1]
		}
		return modeltest.Say("Done.")
	})
	w.model.RequireKey(realKey)
	w.setenv("PATH="+os.Getenv("AGENTS_PATH")+":"+os.Getenv("PATH"), "SUREHAND_RUNTIME="+d.runtime, "SUREHAND_MODEL="+d.model,
		"ANTHROPIC_API_KEY="+realKey, "OPENAI_API_KEY="+realKey, "SUREHAND_API_KEY="+realKey)
}

// lastRequest is all the text that the model has seen most recently.
func (w *world) lastRequest() string {
	requests := w.model.Requests()
	if len(requests) == 0 {
		w.t.Fatal("the model was never asked")
	}
	last := requests[len(requests)-1]
	return fmt.Sprint(last.Messages) + last.System
}
