//go:build ci

package workflows

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestPublishTakes5000FilesAnd100MB(t *testing.T) {
	w := newWorld(t, "")
	change, random := &changeset.Set{Base: w.admit().Base}, rand.NewChaCha8([32]byte{})
	for i := range 5000 {
		entry := changeset.Entry{Path: fmt.Sprintf("d%d/f%d", i%50, i), Mode: changeset.Regular, Data: make([]byte, 21_000)}
		_, _ = random.Read(entry.Data[:500])
		change.Entries = append(change.Entries, entry)
		path := filepath.Join(w.clone, entry.Path)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, entry.Data, 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	tree := w.sh("find d* -type f | git update-index --add --info-only --stdin; git write-tree --missing-ok")
	report := w.publish(Work{Change: change, Result: &result.Claimed{Ended: result.Clean, Check: &result.Check{Command: accept, Tree: tree}}})
	w.delivered(report, tree)
	equal(t, len(report.Changed), 5000)
}
