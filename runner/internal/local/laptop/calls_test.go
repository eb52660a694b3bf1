package laptop

import (
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

func TestEachPathThatACallNamesIsJudged(t *testing.T) {
	t.Parallel()
	root := files.Resolve(t.TempDir())
	calls, err := callsOf(hookformat.Event{Tool: "view", Input: []byte(`{"file_path":"a","notebook_path":"a","path":"../b"}`)}, root)
	if err != nil || len(calls) != 2 || calls[0].Invocation.Path != "a" || calls[1].Invocation.Path != filepath.Join(root, "../b") {
		t.Errorf("got %+v, %v", calls, err)
	}
}
