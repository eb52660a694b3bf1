package ledger_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
)

// fillUp appends until the disk refuses, and goes on after makeRoom.
func fillUp(t *testing.T, path string, makeRoom func() error) {
	book := open(t, path)
	task := acquire(t, book, "a", ledger.Claim{})
	next := ledger.Entry{Kind: ledger.Intended, Effect: 1, Data: bytes.Repeat([]byte("1"), 50_000)}
	err := task.Append(next)
	for ; err == nil && next.Effect < 100; err = task.Append(next) {
		next.Effect++
	}
	if err == nil || !strings.Contains(err.Error(), "the disk is full") || !strings.Contains(err.Error(), "free some space") {
		t.Fatalf("got %v", err)
	}
	if err := makeRoom(); err != nil {
		t.Fatal(err)
	}
	if err := task.Append(next); err != nil {
		t.Fatalf("with room again: %v", err)
	}
	if stored, err := open(t, path).Entries("a"); err != nil || len(stored) != next.Effect || next.Effect < 2 {
		t.Fatalf("%d of %d entries are stored: %v", len(stored), next.Effect, err)
	}
}

func TestAFileSizeLimitLosesNothing(t *testing.T) {
	// The limit binds a whole process, and the test's own log with it.
	if os.Getenv("LEDGER_TEST_LIMITED") == "" {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LEDGER_TEST_LIMITED=1")
		if out, err := child.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS")) {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 500_000, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	fillUp(t, filepath.Join(t.TempDir(), "ledger.db"), func() error { return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) })
}
