//go:build ci

package workspace

import (
	"os"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
)

func TestLocalWorkspaceInADisposableCheckout(t *testing.T) {
	if inOwnProcess(t) {
		suiteIn(t, config.Local, true)
	}
}

func TestLocalWallsForRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("this test needs root")
	}
	succeed(t, LocalAvailable())
	testLocalWalls(t)

	// A system's toolchain keeps closed what only root may read.
	prefix, err := os.MkdirTemp("/var/tmp", "surehand-test-")
	succeed(t, err)
	defer os.RemoveAll(prefix)
	shell(t, prefix, "chmod 755 .; mkdir bin; put lib/open open; put lib/closed closed; chmod 600 lib/closed")
	t.Setenv("PATH", os.Getenv("PATH")+":"+prefix+"/bin")
	spec := localSpec(newCheckout(t), t.TempDir())
	defer spec.Network.Close()
	prints(t, started(t, spec).Agent(), "cat "+prefix+"/lib/* 2>/dev/null; true", "open")
}
