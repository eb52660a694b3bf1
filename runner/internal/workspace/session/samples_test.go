package session

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestASessionOfTheFirstReleaseIsRebuilt(t *testing.T) {
	lines, err := os.ReadFile("testdata/formats/v1/deltas.jsonl")
	must(t, err)
	folder := &Folder{Home: t.TempDir(), Pattern: "**/*.jsonl"}
	for line := range bytes.Lines(lines) {
		var delta Delta
		must(t, json.Unmarshal(line, &delta))
		must(t, folder.Apply(delta))
	}
	talk, err := os.ReadFile(filepath.Join(folder.Home, "projects/talk.jsonl"))
	if _, gone := os.Stat(filepath.Join(folder.Home, "gone.jsonl")); err != nil || string(talk) != "one\ntwo\n" || gone == nil {
		t.Errorf("got %q and %v, and for the deleted file %v", talk, err, gone)
	}
}
