package snapshot

import (
	"path/filepath"
	"strings"
	"testing"
)

const nestedSubmodule = submodule + `git init -q ../deep; (cd ../deep; echo d > d; git add d; git commit -qm d)
	(cd sub; git submodule -q add "$PWD/../../deep" deep; git commit -qm deep); git commit -qam deep;`

func TestEditsInsideSubmodulesReachACopy(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project+nestedSubmodule+`rm sub/s; printf '\0\377' > sub/new; echo e > sub/deep/d`), "")
	const stored = `find .git/modules -type f -exec cksum {} + | sort`
	before := shell(t, repo.Dir, stored)
	var patch strings.Builder
	if err := repo.Submodules.Edits(&patch); err != nil {
		t.Fatal(err)
	}
	box := sandboxOf(t, repo, "")
	if err := box.Submodules.Apply(strings.NewReader(patch.String())); err != nil {
		t.Fatal(err)
	}
	shell(t, box.Dir, "diff -r -x .git sub "+repo.Dir+"/sub")
	if shell(t, repo.Dir, stored) != before {
		t.Error("the person's submodules were written to")
	}
}

func TestOnlyTheAgentsWorkInSubmodulesIsInThePatch(t *testing.T) {
	t.Parallel()
	for agent, want := range some(t, map[string]string{
		`mkdir sub/__pycache__; echo 1 > sub/__pycache__/s.pyc`:                                                                       "",
		`git checkout -q .; git -C sub checkout -q s; git config -f .gitmodules submodule.sub.ignore untracked; echo 1 > sub/program`: "",
		`echo 1 > sub/new`:    "b/sub/new",
		`echo 4 >> sub/s`:     "b/sub/s",
		`echo 1 > sub/deep/d`: "b/sub/deep/d",
	}) {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "copy")
			if _, err := begin(t, newPlace(t, false, project+nestedSubmodule), "").Export(Copy{Dir: dir}); err != nil {
				t.Fatal(err)
			}
			box := begin(t, Place{Dir: dir, Shadow: dir + ".shadow", Disposable: true}, `echo 3 > sub/s; echo 1 > sub/built`)
			shell(t, dir, agent)
			var patch strings.Builder
			if err := box.Submodules.Patch(&patch); err != nil {
				t.Fatal(err)
			}
			_, named, _ := strings.Cut(patch.String(), "\n+++ ")
			if got, _, _ := strings.Cut(named, "\n"); got != want || strings.Contains(patch.String(), "built") {
				t.Errorf("got the patch %q, want one for %q", patch.String(), want)
			}
		})
	}
}

func TestACopyOfASubmoduleHasTheCommittedLineEnds(t *testing.T) {
	repo := begin(t, newPlace(t, false, project+submodule), "")
	settings := filepath.Join(t.TempDir(), "gitconfig")
	shell(t, repo.Dir, "git config -f "+settings+" core.autocrlf true")
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	if got := shell(t, sandboxOf(t, repo, "").Dir, `tr '\r' R < sub/s`); got != "2" {
		t.Errorf("got %q", got)
	}
}
