package checkpoints

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The sample is a whole checkpoint and a delta, locked with firstSecret and secondSecret. It is never made again.
func TestStoredSealedCheckpointsOpen(t *testing.T) {
	j := newJob(t)
	paths, _ := filepath.Glob("testdata/formats/v2/*.zip")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		j.must(err)
		j.PutArtifact(j.at.RunID, strings.TrimSuffix(filepath.Base(path), ".zip"), content)
	}
	got, sealed, err := j.other.Restore(t.Context(), j.at, t.TempDir(), []string{secondSecret})
	j.must(err)
	if !sealed || len(got.Entries) != 2 || string(got.Entries[1].Data) != `{"<n>":1}` || len(got.Saves) != 2 {
		t.Errorf("sealed %v, %+v", sealed, got)
	}
}
