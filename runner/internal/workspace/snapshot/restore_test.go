package snapshot

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBadSavesChangeNothing(t *testing.T) {
	t.Parallel()
	k := newTask(t, project, "")
	k.step(`echo 1 > a`)
	k.step(`echo n > n`)
	first, second := k.saves[0], k.saves[1]
	whole, bad := must(os.ReadFile(second)), filepath.Join(t.TempDir(), "bad")
	k.freshCopy()
	refused := func(want string, saves ...string) {
		t.Helper()
		if _, err := k.restore(saves...); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	refusedBytes := func(want string, content []byte) {
		t.Helper()
		if err := os.WriteFile(bad, content, 0o600); err != nil {
			t.Fatal(err)
		}
		refused(want, first, bad)
	}
	for at := range whole {
		refusedBytes("truncated or damaged", whole[:at])
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		refusedBytes("save 2 cannot be restored", flipped)
	}
	refusedBytes("truncated or damaged", append(slices.Clone(whole), 0))
	refusedBytes("save/v2", bytes.Replace(whole, []byte("v1"), []byte("v2"), 1))
	refused("out of order", second)
	refused("out of order", first, first)
	if got := describe(measure(t, k.repo)); got != "" {
		t.Fatalf("refused saves left %q", got)
	}
	if _, err := k.restore(first, second); err != nil {
		t.Fatal(err)
	}
	refused("needs a fresh copy", first, second)

	shell(t, k.base, `git commit -q --allow-empty -m moved`)
	k.freshCopy()
	refused("it was made on the commit", first)
	k.repo = begin(t, k.repo.Place, "")
	refused("not a fresh copy", first)
	k.repo = begin(t, newPlace(t, false, project), "")
	refused("never a person's own checkout", first)
}

func TestASaveCannotWriteOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	k := newTask(t, project, "")
	for _, path := range []string{outside + "/x", "../" + strings.Repeat("../", 20) + outside[1:] + "/x", "link/x"} {
		var save bytes.Buffer
		w := newSaveWriter(&save, Seal{})
		w.addText(kindLink, "link", outside)
		w.addText(kindFile, path, "x")
		must(w.close())
		if err := os.WriteFile(k.base+".save", save.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := k.restore(k.base + ".save")
		if written := must(os.ReadDir(outside)); len(written) > 0 || (err == nil) != (path == "link/x") {
			t.Errorf("%s: wrote %v: %v", path, written, err)
		}
	}
}
