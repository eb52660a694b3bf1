package merge

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var histories = flag.Int("histories", 150, "how many random histories to merge with git too")

type generator struct {
	*rand.Rand
	ending string
	// repeats is how many lines in ten come from a small stock, as braces and blank lines do.
	repeats int
}

func (g generator) lines(count int) (lines []string) {
	for range count {
		line := fmt.Sprint("line ", g.Uint32())
		if g.IntN(10) < g.repeats {
			line = []string{"", "}", "return", "}"}[g.IntN(4)]
		}
		lines = append(lines, line+g.ending)
	}
	return lines
}

func (g generator) add(f files) {
	path := []string{"", "d/", "d/e/", "a/"}[g.IntN(4)] + []string{"a", "b", "a.b", "d", "e-"}[g.IntN(5)]
	maps.DeleteFunc(f, func(old, _ string) bool { return strings.HasPrefix(old, path+"/") || strings.HasPrefix(path, old+"/") })
	if f[path] = join(g.lines(5 + g.IntN(40))); g.IntN(4) == 0 {
		f[path] = strings.TrimSuffix(f[path], g.ending)
	}
}

// edit replaces some lines, with new ones or with those from elsewhere in the text.
func (g generator) edit(text string) string {
	lines := slices.Collect(strings.Lines(text))
	at := g.IntN(len(lines) + 1)
	end := min(len(lines), at+g.IntN(4))
	if g.IntN(5) > 0 {
		return join(slices.Replace(lines, at, end, g.lines(g.IntN(4))...))
	}
	moved := slices.Clone(lines[at:end])
	lines = slices.Delete(lines, at, end)
	return join(slices.Insert(lines, g.IntN(len(lines)+1), moved...))
}

func (g generator) change(ancestor files) files {
	f := maps.Clone(ancestor)
	for range 1 + g.IntN(4) {
		paths := slices.Sorted(maps.Keys(f))
		if len(paths) == 0 || g.IntN(10) == 0 {
			g.add(f)
			continue
		}
		path := paths[g.IntN(len(paths))]
		switch text, executable := strings.CutPrefix(f[path], "exec:"); {
		case g.IntN(25) == 0:
			delete(f, path)
		case executable != (g.IntN(15) == 0):
			f[path] = "exec:" + g.edit(text)
		default:
			f[path] = g.edit(text)
		}
	}
	return f
}

func history(seed int) (ancestor, ours, theirs files) {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), ending: []string{"\n", "\r\n"}[seed%2], repeats: []int{0, 3, 6}[seed%3]}
	ancestor = files{}
	for range 1 + g.IntN(3) {
		g.add(ancestor)
	}
	return ancestor, g.change(ancestor), g.change(ancestor)
}

// importStream has the branches ours<seed> and theirs<seed> for git fast-import.
func importStream() string {
	var stream strings.Builder
	for seed := range *histories {
		ancestor, ours, theirs := history(seed)
		for i, f := range []files{ancestor, ours, theirs} {
			fmt.Fprintf(&stream, "commit refs/heads/%s%d\ncommitter Test <test@example.com> %d +0000\ndata 0\n", []string{"base", "ours", "theirs"}[i], seed, i+1)
			if i > 0 {
				fmt.Fprintf(&stream, "from refs/heads/base%d\ndeleteall\n", seed)
			}
			for _, entry := range f.entries() {
				fmt.Fprintf(&stream, "M %o inline %s\ndata %d\n%s\n", entry.Mode, entry.Path, len(entry.Data), entry.Data)
			}
		}
	}
	return stream.String()
}

func TestACleanMergeIsGits(t *testing.T) {
	dir := t.TempDir()
	git := func(input, script string) (string, error) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
		output, err := cmd.Output()
		return strings.TrimSpace(string(output)), err
	}
	must(git(importStream(), "git init -q; git config user.name Test; git config user.email test@example.com; git fast-import --quiet"))
	var agreed, onlyGit, onlyWe int
	for seed := range *histories {
		ancestor, ours, theirs := history(seed)
		root, entries, conflicts := mergeFiles(t, ancestor, ours, theirs)
		if again, _, _ := mergeFiles(t, ancestor, ours, theirs); again != root {
			t.Errorf("seed %d: a second merge gives another tree", seed)
		}
		want, err := git("", fmt.Sprintf("git checkout -qf --detach ours%d; git merge -q --no-commit -X no-renames theirs%[1]d >&2; git write-tree", seed))
		switch {
		case err != nil && conflicts == nil:
			onlyWe++
		case err != nil:
		case conflicts != nil:
			onlyGit++
		case root.String() == want:
			agreed++
		default:
			t.Errorf("seed %d: git merges to another tree\nancestor %q\nours     %q\ntheirs   %q\nmerged   %s", seed, ancestor, ours, theirs, show(entries))
		}
	}
	t.Logf("of %d histories: %d clean and the same, %d clean only for git, %d clean only for us", *histories, agreed, onlyGit, onlyWe)
	if agreed < *histories/3 || onlyGit > agreed/5 {
		t.Error("too few merges are clean")
	}
}
