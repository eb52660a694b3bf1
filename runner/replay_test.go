package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

const recordedKey = "a-key-for-the-recording"

// recorded plays a task whose output has the checkout's path, the task's id, a timing and the key in it.
func recorded(t *testing.T) (w *world, path string) {
	w = newWorld(t, tree{"answer.txt": "41\n"})
	w.setenv("SUREHAND_API_KEY_2=" + recordedKey)
	w.play(modeltest.Bash(`pwd; echo "$TMPDIR $SUREHAND_EFFECT_ID ok 0.$RANDOM"s; cat answer.txt`),
		modeltest.Bash("echo 42 > "+filepath.Join(w.repo, "answer.txt")), modeltest.Say("Your key is "+recordedKey))
	path = filepath.Join(w.root, "task.jsonl")
	w.run(0, "--accept", "grep 42 answer.txt", "--record", path).expect(result.Pass, result.Clean, "answer.txt")
	return w, path
}

// elsewhere moves the world to a fresh clone, with no model and no key.
func (w *world) elsewhere() {
	w.model.Close()
	w.git("clone", "-q", ".", "../other")
	w.repo = filepath.Join(w.root, "other")
	w.setenv("SUREHAND_API_KEY_2=", "SUREHAND_MODEL=", "SUREHAND_BASE_URL=")
}

func TestARecordingReplaysInAnotherCheckoutWithNoKey(t *testing.T) {
	w, path := recorded(t)
	text, err := os.ReadFile(path)
	must(t, err)
	lacks(t, string(text), recordedKey, w.root)
	must(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n\r\n")), 0o600))
	w.elsewhere()
	e := w.run(0, "--accept", "grep 42 answer.txt", "--replay", path).expect(result.Pass, result.Clean, "answer.txt")
	contains(t, strings.Join(e.Notes, "\n"), "replayed")
	equal(t, "the tokens that count against a cap", e.Used.UnpricedTokens, 0)
}

func TestAReplayNamesTheTurnThatDiverged(t *testing.T) {
	w, path := recorded(t)
	w.elsewhere()
	contains(t, w.run(1, "--replay", path).Reason, "diverged at turn 1")
	w.write(tree{"answer.txt": "40\n"})
	e := w.run(1, "--accept", "grep 42 answer.txt", "--replay", path).expect(result.NotChecked, result.Other)
	contains(t, e.Reason, "diverged at turn 2", `has "41" where this run has "40"`)
}

func TestARecordingOutlastsAKill(t *testing.T) {
	w := newWorld(t, nil)
	var first *execution
	started, steps := make(chan struct{}), modeltest.Steps(modeltest.Bash("echo 42 > answer.txt"), modeltest.Say("Done."))
	w.script(func(request modeltest.Request) modeltest.Turn {
		if <-started; len(w.model.Requests()) == 2 {
			_ = first.cmd.Process.Signal(syscall.SIGKILL)
		}
		return steps(request)
	})
	path := filepath.Join(w.root, "task.jsonl")
	first = w.start("run", task, "--record", path)
	close(started)
	first.wait(-1)
	w.start("resume").wait(0)
	w.elsewhere()
	w.run(0, "--replay", path).expect(result.NotChecked, result.Clean, "answer.txt")
}

func TestOtherFilesAreNeitherReplayedNorOverwritten(t *testing.T) {
	w := newWorld(t, tree{"notes.txt": "Mine.\n", "newer.jsonl": `{"schema":"recording/v2"}`})
	w.play()
	contains(t, w.run(2, "--record", "notes.txt").stderr.String(), "will not overwrite")
	contains(t, w.run(2, "--replay", "notes.txt").stderr.String(), "is not a recording")
	contains(t, w.run(2, "--replay", "newer.jsonl").stderr.String(), "upgrade Surehand")
	equal(t, "the file", w.read("notes.txt"), "Mine.\n")
}

func TestARecordingIsPrivateAndLacksAStoredKeyThatIsOverridden(t *testing.T) {
	w := newWorld(t, nil)
	stored, path := filepath.Join(w.root, ".config", "surehand", "keys.json"), filepath.Join(w.root, "task.jsonl")
	must(t, os.MkdirAll(filepath.Dir(stored), 0o700))
	must(t, os.WriteFile(stored, []byte(`{"version": "keys/v1", "keys": {"SUREHAND_API_KEY_2": "`+recordedKey+`"}}`), 0o600))
	must(t, os.WriteFile(path, nil, 0o644))
	w.setenv("SUREHAND_API_KEY_2=the-key-that-is-exported")
	w.play(modeltest.Bash("cat "+stored), finish("no_change", recordedKey, "Your key is "+recordedKey))
	e := w.run(0, "--record", path)
	text, err := os.ReadFile(path)
	must(t, err)
	contains(t, string(text), "keys/v1")
	lacks(t, string(text)+e.stdout.String()+e.stderr.String(), recordedKey)
	info, err := os.Stat(path)
	must(t, err)
	equal(t, "the mode", info.Mode().Perm(), 0o600)
}
