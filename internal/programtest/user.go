package programtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// ordinaryID is a user that no account needs to have.
const ordinaryID = 4242

// OpenFolder is t.TempDir for a folder that another user can reach.
func OpenFolder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// CopyTo puts a program into dir, and returns its path there.
func CopyTo(t testing.TB, program, dir string) string {
	t.Helper()
	path := filepath.Join(dir, filepath.Base(program))
	if os.Link(program, path) == nil {
		return path
	}
	// A file that this process had open for writing could not be run while another test forks.
	if output, err := exec.Command("cp", program, path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

// AsOrdinaryUser does nothing unless the tests run as root. Then cmd is to run as another user, who gets all in dirs but its program.
func AsOrdinaryUser(t testing.TB, cmd *exec.Cmd, dirs ...string) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}}
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && path != cmd.Path {
				_ = os.Lchown(path, ordinaryID, ordinaryID) // what an earlier process is deleting may be gone
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// NeedNamespaces skips a test where an ordinary user gets none. It asks another program, so that a fault of ours is no reason to skip.
func NeedNamespaces(t testing.TB) {
	t.Helper()
	trial := exec.Command("unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true")
	trial.Dir = "/"
	AsOrdinaryUser(t, trial)
	if output, err := trial.CombinedOutput(); err != nil {
		t.Skipf("this machine allows no user namespaces: %v: %s", err, output)
	}
}
