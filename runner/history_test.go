//go:build ci

package runner_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/result"
)

func (w *world) commit(args ...string) {
	w.git(append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "More", "--allow-empty"}, args...)...)
}

// addLFS commits the pointer to content as name, in the repository in the folder dir.
func (w *world) addLFS(dir, name, content string, downloaded bool) {
	pointer := gitcli.LFSPointer{ID: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), Size: int64(len(content))}
	w.write(tree{filepath.Join(dir, ".gitattributes"): "*.bin filter=lfs\n", filepath.Join(dir, name): pointer.String()})
	if downloaded {
		w.write(tree{pointer.Path(gitcli.LFSObjects(filepath.Join(dir, ".git"))): content})
	}
	w.git("-C", dir, "add", ".gitattributes", name)
	w.git("-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add "+name)
}

// withEverything has a tag, a branch that is private, and LFS files of its own and in a submodule.
func (w *world) withEverything() {
	w.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "tag", "-am", "One", "v1.0")
	w.git("switch", "-qc", "private")
	w.commit("-m", "Private")
	w.git("tag", "v9")
	w.git("switch", "-q", "main")
	w.git("init", "-q", "lib")
	w.addLFS("lib", "inner.bin", "inner\n", true)
	w.git("submodule", "add", "-q", "./lib", "lib")
	w.addLFS(".", "large.bin", strings.Repeat("large\n", 50_000), true)
}

const (
	wantsEverything = "history: full\nsubmodules: true\nlfs: true\n"
	hasEverything   = `git describe | grep '^v1.0-' && ! git log --all | grep Private && test $(grep -c large large.bin) = 50000 && grep -x inner lib/inner.bin`
)

func TestTheCheckGetsHistorySubmodulesAndLFSFilesFromTheCheckout(t *testing.T) {
	w := newWorld(t, tree{config.Path: wantsEverything})
	w.withEverything()
	w.write(tree{"draft.txt": "uncommitted\n"})
	w.play(fix)
	run := w.run(0, "--accept", hasEverything+` && test -z "$(git status --porcelain)"`).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the notes", strings.Join(run.Notes, "\n"), "")
}

func TestWhatTheCheckNeedsIsDetectedOnTheHost(t *testing.T) {
	w := newWorld(t, tree{"pyproject.toml": "[build-system]\nrequires = ['hatch-vcs']\n[project]\nname = 'a'\ndynamic = ['version']\n"})
	w.withEverything()
	w.start("verify", "--accept", hasEverything).wait(0)
}

func TestWhatTheCheckoutLacksIsNamedWithItsFix(t *testing.T) {
	w := newWorld(t, tree{config.Path: wantsEverything})
	w.withEverything()
	w.addLFS(".", "absent.bin", "absent\n", false)
	w.git("clone", "-q", "--depth=2", "file://"+w.repo, "../clone")
	w.repo = filepath.Join(w.root, "clone")
	w.play(fix)
	run := w.run(0, "--accept", "test $(git rev-list --count HEAD) -ge 2").expect(result.Pass, result.Clean, "answer.txt")
	contains(t, strings.Join(run.Notes, "\n"), "git fetch --unshallow --tags", `The submodule "lib" is empty`, "git submodule update --init",
		`2 Git LFS files are only pointers, such as "absent.bin"`, "git lfs pull")
}
