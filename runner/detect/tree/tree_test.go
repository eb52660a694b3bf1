package tree

import (
	"errors"
	"io/fs"
	"os/exec"
	"testing"
	"testing/fstest"
)

func TestBothTreesHoldOnlyWhatGitKeeps(t *testing.T) {
	dir := t.TempDir()
	script := exec.Command("bash", "-ec", `git init -q; mkdir -p a/b a.b node_modules
		echo 22 >a/b/version; touch a.b/x; ln -s a/b/version linked; ln -s a/b folder; echo node_modules >.gitignore; echo old >edited
		git add .; git -c user.name=a -c user.email=a@example.com commit -qm base
		git tag plain; echo secret >node_modules/x; echo secret >.env; echo new >edited; touch added
		ln -s node_modules/x ignored; ln -s /etc/passwd absolute; ln -s ../outside leaving; ln -s loop loop
		git add ignored absolute leaving loop; git -c user.name=a -c user.email=a@example.com commit -qm links`)
	script.Dir = dir
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for edited, fsys := range map[string]fs.FS{"old\n": Head(dir), "new\n": Checkout(dir)} {
		for name, want := range map[string]string{"linked": "22\n", "folder/version": "22\n", "edited": edited} {
			if got, err := fs.ReadFile(fsys, name); string(got) != want {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
		for _, name := range []string{"node_modules", ".env", ".git", "ignored", "absolute", "leaving", "loop", "edited/x", "../a"} {
			if _, err := fsys.Open(name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if _, err := fs.Stat(fsys, "added"); (err == nil) != (edited == "new\n") {
			t.Errorf("added: got %v", err)
		}
		inner, _ := fs.Sub(fsys, "a")
		if err := fstest.TestFS(inner, "b/version"); err != nil {
			t.Error(err)
		}
	}
}
