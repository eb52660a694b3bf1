package tree

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"
	"pgregory.net/rapid"

	"github.com/surehand-dev/surehand/runner/changeset"
)

type realGit struct {
	t   rapid.TB
	dir string
}

func (g realGit) run(stdin string, args ...string) string {
	command := exec.Command("git", args...)
	command.Dir, command.Stdin = g.dir, strings.NewReader(stdin)
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	out, err := command.Output()
	if err != nil {
		g.t.Fatalf("git %v: %v", args, err)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// randomTree has git write a tree. Where a file and a folder clash, git's index keeps the later one.
func (g realGit) randomTree(t *rapid.T, blobs []string) string {
	// "/" sorts between "." and "0", which is where a plain sort of names goes wrong.
	names := rapid.SampledFrom([]string{"a", "a", "a", "a.b", "a-", "a0", "A", "é", "\xff", "a b", "t\tn\n"})
	var listing strings.Builder
	for range rapid.IntRange(0, 6).Draw(t, "entries") {
		mode := rapid.SampledFrom([]string{"100644", "100755", "120000", "160000"}).Draw(t, "mode")
		path := strings.Join(rapid.SliceOfN(names, 1, 3).Draw(t, "path"), "/")
		fmt.Fprintf(&listing, "%s %s\t%s\x00", mode, rapid.SampledFrom(blobs).Draw(t, "blob"), path)
	}
	g.run(listing.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	return g.run("", "write-tree")
}

func TestBuildAgreesWithGit(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	git := realGit{t, t.TempDir()}
	git.run("", "init", "-q", "--bare")
	var blobs []string
	contents := map[string]string{}
	for _, text := range []string{"", "one\n", "\x00\xff\r\n"} {
		blobs = append(blobs, git.run(text, "hash-object", "-w", "--stdin"))
		contents[blobs[len(blobs)-1]] = text
	}
	rapid.Check(t, func(t *rapid.T) {
		git, index := realGit{t, git.dir}, filepath.Join(git.dir, "index")
		os.Remove(index)
		base := git.randomTree(t, blobs)
		if rapid.Bool().Draw(t, "start over") {
			os.Remove(index)
		}
		want := git.randomTree(t, blobs)

		var entries []changeset.Entry
		fields := strings.Split(git.run("", "diff-tree", "-r", "-z", base, want), "\x00")
		for i := 0; i+1 < len(fields); i += 2 {
			info := strings.Fields(fields[i])
			mode, _ := strconv.ParseUint(info[1], 8, 32)
			entry := changeset.Entry{Path: fields[i+1], Mode: changeset.Mode(mode), Data: []byte(contents[info[3]])}
			if entry.Mode == changeset.Submodule {
				entry.Data = []byte(info[3])
			}
			entries = append(entries, entry)
		}
		store := filesystem.NewStorage(osfs.New(git.dir), cache.NewObjectLRUDefault())
		got, err := Build(store, plumbing.NewHash(base), rapid.Permutation(entries).Draw(t, "order"), memory.NewStorage())
		if err != nil || got.String() != want {
			t.Fatalf("got %s, %v; git made %s", got, err, want)
		}
	})
}

func TestBuildRefusesMisfits(t *testing.T) {
	file := func(path string) changeset.Entry { return changeset.Entry{Path: path, Mode: changeset.Regular} }
	store := memory.NewStorage()
	base, err := Build(store, plumbing.ZeroHash, []changeset.Entry{
		file("file"), file("dir/one"), file("dir/two"),
		{Path: "link", Mode: changeset.Symlink, Data: []byte("dir")},
		{Path: "sub", Mode: changeset.Submodule, Data: []byte(strings.Repeat("a", 40))},
	}, store)
	if err != nil {
		t.Fatal(err)
	}
	for name, entries := range map[string][]changeset.Entry{
		"under a file":           {file("file/x")},
		"under a link":           {file("link/x")},
		"under a submodule":      {file("sub/x")},
		"under a new file":       {file("new"), file("new/x")},
		"over a new folder":      {file("new/x"), file("new")},
		"over a half-empty one":  {{Path: "dir/one"}, file("dir")},
		"deleting a folder":      {{Path: "dir"}},
		"deleting nothing":       {{Path: "dir/three"}},
		"deleting under a file":  {{Path: "file/x"}},
		"twice":                  {{Path: "file"}, file("file")},
		"parent":                 {file("dir/../x")},
		"absolute":               {file("/x")},
		"NUL":                    {file("a\x00b")},
		"too long":               {file(strings.Repeat("a/", 3000) + "a")},
		"a folder's mode":        {{Path: "x", Mode: 0o40000}},
		"submodule with no hash": {{Path: "x", Mode: changeset.Submodule, Data: []byte("main")}},
		"submodule at zero":      {{Path: "x", Mode: changeset.Submodule, Data: []byte(strings.Repeat("0", 40))}},
	} {
		var misfit *Misfit
		if _, err := Build(store, base, entries, memory.NewStorage()); !errors.As(err, &misfit) {
			t.Errorf("%s: got %v, want a misfit", name, err)
		}
	}
}
