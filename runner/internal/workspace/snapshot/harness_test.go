package snapshot

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

func TestMain(m *testing.M) {
	// The tests make and copy hundreds of repositories, which can do without git's sample hooks and its upkeep after each commit.
	template := must(os.MkdirTemp("", "surehand-template-"))
	defer os.RemoveAll(template)
	if err := os.CopyFS(template, fstest.MapFS{"hooks": {Mode: os.ModeDir}, "info/exclude": {}}); err != nil {
		panic(err)
	}
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file",
		"GIT_TEMPLATE_DIR": template, "GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "maintenance.auto", "GIT_CONFIG_VALUE_0": "false",
		"GIT_AUTHOR_NAME": "Test", "GIT_COMMITTER_NAME": "Test", "EMAIL": "test@example.com"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

const (
	// The files are old, so that git trusts its record of their times.
	project = `mkdir lib; echo a > a; echo b > lib/b; printf '.env\ndist/\n' > .gitignore; touch -t 200101010000 a lib/b
		git add -A; git commit -qm base;`
	submodule = `git init -q ../up; (cd ../up; echo 1 > s; git add s; git commit -qm 1; echo 2 > s; git commit -qam 2)
		git submodule -q add "$PWD/../up" sub; git commit -qm sub;`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	if script == "" {
		return ""
	}
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func newPlace(t testing.TB, disposable bool, script string) Place {
	t.Helper()
	root := files.Resolve(t.TempDir())
	shell(t, root, "git init -qb main work; cd work; "+script)
	return Place{Dir: filepath.Join(root, "work"), Shadow: filepath.Join(root, "shadow"), Disposable: disposable}
}

func begin(t testing.TB, place Place, setup string) *Repo {
	t.Helper()
	repo, err := Open(place)
	if err == nil {
		shell(t, place.Dir, setup)
		_, err = repo.Begin()
	}
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func measure(t testing.TB, repo *Repo) *Changes {
	t.Helper()
	changes, err := repo.Changes()
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

// describe gives `path=content` for a file, with * + @ for the other modes, -deleted, ?left out and !refused.
func describe(changes *Changes) string {
	var words []string
	for _, entry := range changes.Set.Entries {
		data := strings.TrimSuffix(string(entry.Data), "\n")
		words = append(words, map[string]string{"0": "-" + entry.Path, "100644": entry.Path + "=" + data, "100755": entry.Path + "*" + data,
			"120000": entry.Path + "@" + data, "160000": entry.Path + "+"}[fmt.Sprintf("%o", entry.Mode)])
	}
	for _, entry := range changes.LeftOut {
		words = append(words, "?"+entry.Path)
	}
	for _, entry := range changes.Refused {
		words = append(words, "!"+entry.Path)
	}
	return strings.Join(words, " ")
}

// needSameTree checks that a fresh copy with the set, and one with the patch, both come to the measured tree.
func needSameTree(t *testing.T, repo *Repo, changes *Changes) {
	t.Helper()
	want := must(repo.shadow.run("rev-parse", changes.Commit+"^{tree}"))
	dir := filepath.Join(files.Resolve(t.TempDir()), "copy")
	if _, err := repo.Export(Copy{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	fresh := must(Open(Place{Dir: dir, Shadow: dir + ".shadow", Disposable: true}))
	var patch strings.Builder
	if err := repo.Patch(changes.Commit, &patch); err != nil {
		t.Fatal(err)
	}
	if patch.Len() > 0 {
		patched := fresh.own.with("GIT_INDEX_FILE=" + dir + ".index")
		must(patched.run("read-tree", "HEAD"))
		if _, err := patched.feed(patch.String(), "apply", "--cached"); err != nil || must(patched.run("write-tree")) != want {
			t.Errorf("the patch gives another tree: %v", err)
		}
	}
	if got, err := fresh.Checkout(changes.Set); got != want {
		t.Errorf("checked tree %s, measured %s: %v", got, want, err)
	}
	if dirty := shell(t, dir, "git status --porcelain --ignored"); dirty != "" {
		t.Errorf("the checked files are not that tree:\n%s", dirty)
	}
}

// everyCase is the test, behind the tag ci, under which the others run all of their cases and seeds.
const everyCase = "TestEveryCase/"

func thorough(t *testing.T) bool {
	test, _, _ := strings.Cut(t.Name(), "/")
	if list, err := os.ReadFile(everyCaseFile); err != nil || !strings.Contains(string(list), test+")") && !strings.HasPrefix(test, "TestEveryCase") {
		t.Fatalf("%s runs a sample, so %s must run the rest (%v)", test, everyCaseFile, err)
	}
	return strings.HasPrefix(t.Name(), everyCase)
}

const everyCaseFile = "everycase_linux_test.go"

// some picks a fixed sample of a table, whose every case costs dozens of git processes. TestEveryCase gets them all.
func some[Case any](t *testing.T, cases map[string]Case) map[string]Case {
	picked := map[string]Case{}
	for i, name := range slices.Sorted(maps.Keys(cases)) {
		if thorough(t) || i%14 == 0 {
			picked[name] = cases[name]
		}
	}
	return picked
}

// upTo is how far a test goes, plainly and under TestEveryCase.
func upTo[N any](t *testing.T, plain, all N) N {
	if thorough(t) {
		return all
	}
	return plain
}
