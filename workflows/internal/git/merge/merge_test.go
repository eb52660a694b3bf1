package merge

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

// files maps paths to contents. A content may start with one of the prefixes in modes.
type files map[string]string

var modes = map[string]changeset.Mode{"exec:": changeset.Executable, "link:": changeset.Symlink, "module:": changeset.Submodule}

func (f files) entries() (entries []changeset.Entry) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		entry := changeset.Entry{Path: path, Mode: changeset.Regular, Data: []byte(f[path])}
		for prefix, mode := range modes {
			if rest, found := strings.CutPrefix(f[path], prefix); found {
				entry.Mode, entry.Data = mode, []byte(rest)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f files) in(store *memory.Storage) plumbing.Hash {
	empty := (&merger{out: store}).putTree(nil)
	return must(tree.Build(store, empty, f.entries(), store))
}

// mergeFiles also returns the result's entries, which it can read only if no object is missing.
func mergeFiles(t testing.TB, ancestor, ours, theirs files) (plumbing.Hash, []changeset.Entry, []Conflict) {
	store, out := memory.NewStorage(), memory.NewStorage()
	root, conflicts, err := Trees(store, ancestor.in(store), ours.in(store), theirs.in(store), "topic", "main", out)
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(store.Objects, out.Objects)
	return root, must(tree.Diff(store, files{}.in(store), root)), conflicts
}

func TestMerges(t *testing.T) {
	const text = "one\ntwo\nthree\nfour\nfive\nsix\n"
	first, last := strings.Replace(text, "one", "1", 1), strings.Replace(text, "six", "6", 1)
	both := strings.Replace(first, "six", "6", 1)
	module := func(digit string) string { return "module:" + strings.Repeat(digit, 40) }
	huge := strings.Repeat("x", maxFileBytes) + "\nmiddle\n"
	for name, c := range map[string]struct {
		ancestor, ours, theirs, want files
		conflicts                    string
	}{
		"mode and lines": {files{"a": text}, files{"a": "exec:" + first}, files{"a": last}, files{"a": "exec:" + both}, ""},
		"CRLF":           {files{"a": "a\r\nb\r\nc"}, files{"a": "A\r\nb\r\nc"}, files{"a": "a\r\nb\r\nC"}, files{"a": "A\r\nb\r\nC"}, ""},
		"markers": {files{"a": "a\r\nb"}, files{"a": "a\r\nx\r\nc"}, files{"a": "a\r\nx\r\nd"},
			files{"a": "a\r\nx\r\n<<<<<<< topic\r\nc\r\n=======\r\nd\r\n>>>>>>> main\r\n"}, "{a }"},
		"all deleted":       {files{"d/a": "a", "d/b": "b"}, files{"d/a": "a"}, files{"d/b": "b"}, files{}, ""},
		"delete and change": {files{"a": text}, files{}, files{"a": last}, files{"a": last}, "deleted or moved on topic"},
		"exact rename":      {files{"a": text}, files{"d/b": text}, files{"a": last}, files{"d/b": last}, ""},
		"near rename":       {files{"a": text}, files{"a": last}, files{"b": first}, files{"b": both}, ""},
		"unclear rename":    {files{"a": text}, files{"b": text, "c": text}, files{"a": last}, files{"a": last, "b": text, "c": text}, "{a deleted"},
		"another's rename": {files{"a": text, "b": first}, files{"c": first}, files{"a": last, "b": first},
			files{"a": last, "c": first}, "{a deleted"},
		"two renames":       {files{"a": text}, files{"b": text}, files{"c": text}, files{"b": text, "c": text}, `{c moved here from "a"`},
		"rename and delete": {files{"a": text}, files{"b": text}, files{}, files{"b": text}, "{b moved here"},
		"file and folder": {files{}, files{"a": "file"}, files{"a/b": "b", "a.conflict": "taken"},
			files{"a/b": "b", "a.conflict": "taken", "a.conflict_": "file"}, `now "a.conflict_"`},
		"binary":     {files{"a": text + "\x00"}, files{"a": first + "\x00"}, files{"a": last + "\x00"}, files{"a": first + "\x00"}, "binary"},
		"huge":       {files{"a": huge}, files{"a": "a\n" + huge}, files{"a": huge + "b"}, files{"a": "a\n" + huge}, "too large"},
		"modes":      {files{}, files{"a": text}, files{"a": "exec:" + text}, files{"a": text}, "executable"},
		"links":      {files{"a": "link:x"}, files{"a": "link:y"}, files{"a": "link:z"}, files{"a": "link:y"}, `main has a link to "z"`},
		"submodules": {files{"a": module("1")}, files{"a": module("2")}, files{"a": module("3")}, files{"a": module("2")}, "submodule at 3333"},
	} {
		root, entries, conflicts := mergeFiles(t, c.ancestor, c.ours, c.theirs)
		if root != c.want.in(memory.NewStorage()) || !strings.Contains(fmt.Sprint(conflicts), c.conflicts) || (conflicts == nil) != (c.conflicts == "") {
			t.Errorf("%s: got %.300s with %v", name, show(entries), conflicts)
		}
	}
}

func TestOnlyWhatDiffersIsRead(t *testing.T) {
	store := memory.NewStorage()
	side := func(a, b string) plumbing.Hash { return files{"same/x": "x", "a": a, "b": b}.in(store) }
	ancestor, ours, theirs, want := side("a", "b"), side("A", "b"), side("a", "B"), side("A", "B")
	delete(store.Objects, files{"x": "x"}.in(store))
	if got, _, err := Trees(store, ancestor, ours, theirs, "", "", memory.NewStorage()); got != want {
		t.Error(got, err)
	}
}

func TestTooDeepATreeIsRefused(t *testing.T) {
	m := &merger{out: memory.NewStorage()}
	root := files{"a": "a"}.in(m.out)
	for range 2 * maxDepth {
		root = m.putTree(map[string]version{"a": {filemode.Dir, root}, "b": {filemode.Dir, root}})
	}
	if _, _, err := Trees(m.out, plumbing.ZeroHash, root, plumbing.ZeroHash, "", "", memory.NewStorage()); !strings.Contains(fmt.Sprint(err), "levels") {
		t.Error(err)
	}
}

func numberedLines(count int, number func(int) int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintln(&out, "line", number(i))
	}
	return out.String()
}

func TestTooManyEditsAreAConflictThatKeepsBothSides(t *testing.T) {
	text, reversed := numberedLines(maxEdits, func(i int) int { return i }), numberedLines(maxEdits, func(i int) int { return maxEdits - i })
	_, entries, conflicts := mergeFiles(t, files{"a": text}, files{"a": reversed}, files{"a": text + "end\n"})
	if want := "<<<<<<< topic\n" + reversed + "=======\n" + text + "end\n>>>>>>> main\n"; len(conflicts) != 1 || string(entries[0].Data) != want {
		t.Error(conflicts)
	}
}

func TestUnresolved(t *testing.T) {
	conflicts := []Conflict{{Path: "untouched"}, {Path: "half"}, {Path: "resolved"}, {Path: "deleted"}, {Path: "binary", Why: "kept"}}
	change := append(files{"half": "a\r\n>>>>>>> main\r\n", "resolved": "Title\n=======\n", "other": "<<<<<<< x\n"}.entries(), changeset.Entry{Path: "deleted"})
	if got := Unresolved(conflicts, change); !slices.Equal(got, []string{"untouched", "half"}) {
		t.Error(got)
	}
}

// BenchmarkLines merges a file of 100,000 lines, of which each side has changed one in a hundred.
func BenchmarkLines(b *testing.B) {
	changed := func(at int) string {
		return numberedLines(100_000, func(i int) int {
			if i%100 == at {
				return -i
			}
			return i
		})
	}
	ancestor, ours, theirs := changed(-1), changed(10), changed(60)
	for b.Loop() {
		if _, clean := new(merger).mergeLines(ancestor, ours, theirs); !clean {
			b.Fatal("a conflict")
		}
	}
}

func show(entries []changeset.Entry) (text string) {
	for _, entry := range entries {
		text += fmt.Sprintf("%s %o %q ", entry.Path, entry.Mode, entry.Data)
	}
	return text
}
