package snapshot

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// task plays the supervisor: it keeps the saves, and after a crash has nothing else but the base.
type task struct {
	testing.TB
	repo        *Repo
	base, setup string
	saves       []string
	seal        Seal
}

func newTask(t testing.TB, base, setup string) *task {
	k := &task{TB: t, base: newPlace(t, true, base).Dir, setup: setup}
	k.freshCopy()
	t.Cleanup(k.stopWatching)
	return k
}

// stopWatching does what the end of the worker's process would.
func (k *task) stopWatching() {
	if k.repo != nil && k.repo.Saves.chain != nil {
		k.repo.Saves.chain.stopWatching()
	}
}

func (k *task) freshCopy() {
	k.stopWatching()
	dir := k.base + ".copy"
	shell(k, filepath.Dir(dir), "rm -rf shadow work.copy; cp -a work work.copy")
	k.repo = begin(k, Place{Dir: dir, Shadow: filepath.Join(dir, "../shadow"), Disposable: true}, k.setup)
}

// save returns the save's size, which is 0 if nothing has changed.
func (k *task) save() int {
	k.Helper()
	save, err := k.repo.Saves.Save(k.seal)
	if err != nil {
		k.Fatal(err)
	} else if save == nil {
		return 0
	}
	defer save.Close()
	content, path := must(io.ReadAll(save)), fmt.Sprint(k.base, ".save", len(k.saves))
	if err := os.WriteFile(path, content, 0o600); err != nil {
		k.Fatal(err)
	}
	k.saves, k.seal = append(k.saves, path), Seal(content[len(content)-len(Seal{}):])
	return len(content)
}

func (k *task) step(script string) int {
	k.Helper()
	shell(k, k.repo.Dir, script)
	return k.save()
}

func (k *task) restore(saves ...string) (Restored, error) {
	var stream bytes.Buffer
	if err := WriteSaves(&stream, saves); err != nil {
		k.Fatal(err)
	}
	return k.repo.Saves.Restore(&stream)
}

// crash checks that the change set comes back, and whatever view prints.
func (k *task) crash(view string) (lost []string) {
	k.Helper()
	set, seen := measure(k, k.repo).Set, shell(k, k.repo.Dir, view)
	lost = k.resume()
	if now := measure(k, k.repo); !reflect.DeepEqual(now.Set, set) {
		k.Fatalf("the change was %.300q, and is %.300q", describe(&Changes{Set: set}), describe(now))
	}
	if now := shell(k, k.repo.Dir, view); now != seen {
		k.Fatalf("before the crash:\n%s\nafter it:\n%s", seen, now)
	}
	if k.save() != 0 {
		k.Fatal("a save right after the restore found changes")
	}
	return lost
}

func (k *task) resume() (lost []string) {
	k.Helper()
	k.freshCopy()
	restored, err := k.restore(k.saves...)
	if err != nil {
		k.Fatal(err)
	}
	return restored.Lost
}

const (
	fileView = `find . -name .git -prune -o ! -type d -printf '%p %y %m %l\n' | sort
		find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r sha1sum;`
	gitView = `exec 2>&1; set +e; git status; git ls-files -v --stage; git diff --cached; git show-ref --head; git stash list
		git log --all --reflog --format=raw --raw; git reflog; git config --local -l; git fsck --no-dangling --no-progress; true;`
)
