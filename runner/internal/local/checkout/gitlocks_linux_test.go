package checkout

import (
	"os"
	"slices"
	"testing"
	"time"
)

func TestOnlyTheLocksOfADeadGitAreCleared(t *testing.T) {
	dir := newCheckout(t, "touch -t 200101010000 .git/config.lock; touch .git/refs/heads/other.lock; echo b > a")
	since := time.Now().Add(-time.Hour)
	person := command(dir, `GIT_EDITOR='echo; read _; false' exec git commit -qa`)
	keyboard, _ := person.StdinPipe()
	screen, _ := person.StdoutPipe()
	if err := person.Start(); err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	if _, err := screen.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if removed := ClearGitLocks(dir, since); removed != nil {
		t.Errorf("removed %q under a git that waits for its editor", removed)
	}
	if err := person.Process.Signal(os.Kill); err != nil {
		t.Fatal(err)
	}
	_ = person.Wait() // it was killed
	if removed := ClearGitLocks(dir, since); !slices.Equal(removed, []string{dir + "/.git/index.lock", dir + "/.git/refs/heads/other.lock"}) {
		t.Errorf("removed %q", removed)
	}
}
