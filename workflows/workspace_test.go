//go:build ci

package workflows

import (
	"fmt"
	"path/filepath"
	"testing"
)

// withSubmodules has a tagged history, a submodule within a submodule, and a pointer to the LFS file "large".
const withSubmodules = `
git config protocol.file.allow always
top=$PWD; outside=$(dirname "$ORIGIN"); cd "$outside"
git init -q inner; (cd inner; echo inner > inner.txt; git add -A; git commit -qm inner)
git init -q lib; cd lib; git commit -qm first --allow-empty
mkdir bin; echo 'echo tool' > bin/tool; chmod +x bin/tool; ln -s bin/tool link; echo > bin.txt
git -c protocol.file.allow=always submodule add -q "file://$outside/inner" deep/inner; git add -A; git commit -qm lib
cd "$top"; git commit -qm one --allow-empty; git tag -am v1 v1; git commit -qm two --allow-empty; git push -q "$ORIGIN" v1
git -c protocol.file.allow=always submodule add -q "file://$outside/lib" vendor/lib
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 6\n' "$(echo large | sha256sum | cut -c-64)" > large.bin`

// anotherJob leaves the word "stale" wherever a job can.
const anotherJob = `
for repo in . vendor/lib vendor/lib/deep/inner; do (
	cd $repo; git=$(git rev-parse --absolute-git-dir); head=$(git rev-parse HEAD)
	echo stale > committed; git add committed; git commit -qm stale; git branch stale; git tag stale; git update-ref refs/remotes/origin/stale HEAD
	git reset -q --hard $head; echo stale > stashed; git stash -qu
	mkdir -p $git/hooks $git/info; echo stale | tee untracked $git/hooks/post-checkout $git/info/exclude >> $(git ls-files | grep -e README -e txt)
	git config stale.setting stale
) done
id=$(echo large | sha256sum | cut -c-64); lfs=.git/lfs/objects/$(echo $id | cut -c1-2)/$(echo $id | cut -c3-4)
mkdir -p $lfs; echo large > $lfs/$id; echo stale > $lfs/other`

func TestOnlyWhatTheBaseNamesIsTakenFromAWorkspace(t *testing.T) {
	t.Parallel()
	for depth, commits := range map[string]string{"--depth=1 --shallow-submodules": "1", "--depth=2": "2", "": "3"} {
		t.Run(depth, func(t *testing.T) {
			w := newWorld(t, withSubmodules)
			workspace, dir := t.TempDir(), filepath.Join(t.TempDir(), "project")
			w.command(workspace, "sh", "-ec", fmt.Sprintf(`git -c protocol.file.allow=always clone -q --recurse-submodules %s "file://$ORIGIN" .`, depth)+anotherJob)
			if err := Fetch(t.Context(), w.job("contents=read"), w.origin("rev-parse", "main"), dir, workspace); err != nil {
				t.Fatal(err)
			}
			w.clone = dir
			equal(t, w.sh("git reset -q --hard; git status --short --ignore-submodules=none; git rev-list --count HEAD"), commits)
			equal(t, w.sh("vendor/lib/link; cat vendor/lib/deep/inner/inner.txt .git/lfs/objects/*/*/*"), "tool\ninner\nlarge")
			equal(t, w.sh(`for repo in . vendor/lib vendor/lib/deep/inner; do
				git -C $repo fsck --strict >&2; git -C $repo cat-file --batch-all-objects --batch | grep -a stale || true
			done; grep -r stale . || true; find . -name '*stale*'`), "")
			if depth == "" {
				equal(t, w.sh("git describe --abbrev=0; git rev-list --count origin/main"), "v1\n3")
			}
		})
	}
}
