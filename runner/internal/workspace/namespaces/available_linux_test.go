package namespaces

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/runner/fault"
)

func TestARefusalNamesItsFix(t *testing.T) {
	for path, c := range map[string]struct{ content, fix string }{
		"proc/sys/kernel/apparmor_restrict_unprivileged_userns": {"1\n", "flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/surehand"},
		"proc/sys/user/max_user_namespaces":                     {"0\n", "user.max_user_namespaces=15000"},
		"proc/self/mounts":                                      {"proc /proc proc rw 0 0\ntmpfs /proc/kcore tmpfs rw 0 0\n", "outside the container"},
		"unknown":                                               {"", "outside any other sandbox"},
	} {
		root := t.TempDir()
		if err := write(filepath.Join(root, path), []byte(c.content)); err != nil {
			t.Fatal(err)
		}
		if cause, fix := fault.CauseAndFix(machine(root).explain(syscall.EPERM)); !strings.Contains(fix, c.fix) || !strings.Contains(cause, "not permitted") {
			t.Errorf("%s gave %q and %q", path, cause, fix)
		}
	}
}

// The test's own process has none of the walls.
func TestTheProofFindsMissingWalls(t *testing.T) {
	dir := t.TempDir()
	checkout, err := os.Stat(dir)
	if err := write(dir+"/key", nil); err != nil {
		t.Fatal(err)
	}
	view := View{ReadOnly: []string{dir}, Layered: []Layered{{Path: dir, Hidden: []string{"key"}}, {Path: "/proc", Shown: true}}, Absent: []string{"/etc"}, Workspace: dir}
	if err == nil {
		err = plan{View: view, Outside: ownNamespaces()}.prove(checkout)
	}
	for _, want := range []string{"mnt namespace", "net namespace", "machine's processes", dir + " is not read-only", "/proc has no layer", "key exists", "/etc exists", "not a copy"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the proof does not say %q: %v", want, err)
		}
	}
}
