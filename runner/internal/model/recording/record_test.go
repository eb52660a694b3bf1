package recording

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARecordingTooLongToReplayIsNotWritten(t *testing.T) {
	t.Parallel()
	r := &Recorder{spool: filepath.Join(t.TempDir(), "spool"), path: filepath.Join(t.TempDir(), "task.jsonl")}
	if err := errors.Join(os.WriteFile(r.spool, nil, 0o600), os.Truncate(r.spool, maxBytes)); err != nil {
		t.Fatal(err)
	}
	if err := r.Save(); err == nil || !strings.Contains(err.Error(), "over 256 MiB") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(r.path); err == nil {
		t.Error("it was written")
	}
}
