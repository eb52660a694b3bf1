package runtimes

import (
	"encoding/json"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
)

func TestTheGateSeesThePathThatTheProgramWillUse(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		`{"file_path":"/repo/a/b"}`:        `{"path":"a/b","content":""}`,
		`{"filePath":"a/../b"}`:            `{"path":"b","content":""}`,
		`{"path":"/repo/"}`:                `{"path":".","content":""}`,
		`{"file_path":"/elsewhere/b"}`:     `{"path":"/elsewhere/b","content":""}`,
		`{"file_path":"../repo2/b"}`:       `{"path":"/repo2/b","content":""}`,
		`{"file_path":"a","filePath":"a"}`: `{"path":"a","content":""}`,
		`{"file_path":"a","filePath":"b"}`: errTwoPaths.Error(),
	} {
		e := event{Event: hookformat.Event{Tool: "Write"}}
		if err := json.Unmarshal([]byte(given), &e.Input); err != nil {
			t.Fatal(err)
		}
		call, _, err := e.call(&claudeCode, "/repo")
		got := call.Arguments
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}
