package checkpoints

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows"
)

const firstSecret, secondSecret, otherSecret = "the-first-secret-0123456789", "the-second-secret-0123456789", "another-secret-0123456789"

func TestASealedHistoryOpensWithAnyOfItsSecrets(t *testing.T) {
	j := newJob(t)
	j.must(j.Seal([]string{firstSecret, secondSecret}))
	j.must(errors.Join(j.Keep(t.Context(), runner.Checkpoint{}), j.step(memoryBytes+1), j.step(100)))
	j.secrets = []string{otherSecret, secondSecret}
	j.wantRestored(j.other)

	change := &changeset.Set{Entries: []changeset.Entry{{Path: "a", Mode: changeset.Regular, Data: []byte("a")}}}
	j.must(j.Finish(t.Context(), &runner.Work{Change: change, Result: &result.Result{Outcome: result.NotChecked, Ended: result.Clean}}, false))
	if work := j.own.Receive(t.Context(), j.at.Task); work.Err != nil || work.SealedForGood || work.Result == nil || !reflect.DeepEqual(work.Change, change) {
		t.Errorf("with no secret, publish receives %+v", work)
	}
	if _, _, err := j.other.Restore(t.Context(), j.at, t.TempDir(), []string{otherSecret}); !errors.Is(err, workflows.ErrLocked) {
		t.Errorf("with another secret, got %v", err)
	}

	save, err := os.ReadFile(j.state.Saves[1])
	j.must(err)
	for _, stored := range j.Artifacts(j.at.RunID) {
		archive, err := zip.NewReader(bytes.NewReader(stored.Zip), int64(len(stored.Zip)))
		j.must(err)
		for _, file := range archive.File {
			content, _ := fs.ReadFile(archive, file.Name)
			// A save's hash would confirm a guess at its content.
			for _, hidden := range []string{`"<n>"`, string(save), filepath.Base(j.state.Saves[1]), firstSecret, "AGE-SECRET-KEY"} {
				if strings.Contains(file.Name+string(content), hidden) {
					t.Errorf("%s of %s has %.20q", file.Name, stored.Name, hidden)
				}
			}
		}
	}
}

func TestWithNoSecretAHistoryIsSealedForGood(t *testing.T) {
	j := newJob(t)
	j.must(errors.Join(j.Seal(nil), j.step(100)))
	if work := j.other.Inspect(t.Context(), j.at); work.Err != nil || !work.SealedForGood {
		t.Errorf("admit finds %+v", work)
	}
	if _, _, err := j.other.Restore(t.Context(), j.at, t.TempDir(), []string{firstSecret}); !errors.Is(err, workflows.ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestAChangedSealIsDamageAndNoLostKey(t *testing.T) {
	j := newJob(t)
	j.must(errors.Join(j.Seal([]string{firstSecret}), j.step(100)))
	tip := j.Artifacts(j.at.RunID)[0]
	archive, err := zip.NewReader(bytes.NewReader(tip.Zip), int64(len(tip.Zip)))
	j.must(err)
	sealed, _ := fs.ReadFile(archive, sealedFile)
	manifest, _ := fs.ReadFile(archive, manifestFile)
	sealed[len(sealed)-1] ^= 1
	var edited bytes.Buffer
	j.must(writeZip(&edited, []member{{sealedFile, writing(sealed)}, {manifestFile, writing(manifest)}}))
	j.PutArtifact(j.at.RunID, tip.Name, edited.Bytes())
	if _, _, err := j.other.Restore(t.Context(), j.at, t.TempDir(), []string{firstSecret}); !errors.Is(err, workflows.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
