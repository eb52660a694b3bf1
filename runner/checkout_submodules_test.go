//go:build ci

package runner_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func (w *world) addSubmodule() {
	w.git("clone", "-q", ".", "../library")
	w.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", w.root+"/library", "sub")
	w.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add a submodule")
}

func TestUncommittedEditsInASubmoduleAreChecked(t *testing.T) {
	w := newWorld(t, nil)
	w.addSubmodule()
	w.write(tree{"sub/README.md": "Broken.\n"})
	w.play(bash("echo 42 > answer.txt"))
	e := w.run(1, "--accept", "grep 42 answer.txt && grep project sub/README.md").expect(result.Fail, result.Clean, "answer.txt")
	contains(t, strings.Join(e.Notes, "\n"), "submodules")
}

func TestAFileSavedInASubmoduleDuringTheCheckIsCheckedToo(t *testing.T) {
	w := newWorld(t, nil)
	w.addSubmodule()
	w.play(bash("echo 42 > answer.txt"))
	e := w.run(1, "--accept", "grep 42 answer.txt && test ! -e sub/broken && touch $HOME/repo/sub/broken").expect(result.Fail, result.Clean, "answer.txt")
	contains(t, strings.Join(e.Notes, "\n"), "a submodule", "Without your edits, the check passed")
}
