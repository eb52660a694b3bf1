package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/programtest"
)

// clone is a person's checkout, whose git has a credential for the stand-in.
type clone struct {
	d   *desk
	dir string
	env []string
}

func (d *desk) clone(name string) *clone {
	d.t.Helper()
	home, token := d.t.TempDir(), d.Token(map[string]string{"contents": "write", "actions": "read"})
	c := &clone{d: d, dir: filepath.Join(home, "project"), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GITHUB_API_URL=" + d.APIURL, "GH_TOKEN=" + token}}
	runGit(d.t, home, "clone", "--quiet", "--no-local", "--config", "user.name="+name,
		"--config", "credential.helper=!printf 'username=x-access-token\\npassword="+token+"\\n' #", d.GitDir, c.dir)
	runGit(d.t, c.dir, "remote", "set-url", "origin", d.URL+"/"+d.Repository+".git")
	return c
}

// run demands that the command succeeds or fails, with these words. ID stands for the task's id.
func (c *clone) run(succeeds bool, args []string, words ...string) string {
	c.d.t.Helper()
	cmd := exec.Command(programtest.Path(c.d.t))
	for _, arg := range args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "ID", c.d.task))
	}
	cmd.Dir, cmd.Env = c.dir, c.env
	output, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		c.d.t.Fatalf("surehand %q: %v\n%s", args, err, output)
	}
	wantAll(c.d.t, "the output of "+args[0], string(output), words...)
	return string(output)
}

func (c *clone) does(line string, words ...string) string {
	c.d.t.Helper()
	return c.run(true, strings.Fields(line), words...)
}

func (c *clone) cannot(line string, words ...string) {
	c.d.t.Helper()
	before := c.d.git("for-each-ref")
	c.run(false, strings.Fields(line), words...)
	if c.d.git("for-each-ref") != before {
		c.d.t.Errorf("%q was refused, but moved a ref", line)
	}
}

func (c *clone) open(line string) {
	c.d.t.Helper()
	c.d.task = strings.TrimSuffix(strings.Fields(c.does("open " + line))[1], ",")
}

func (c *clone) commit(name string) {
	c.d.t.Helper()
	c.d.must(os.WriteFile(filepath.Join(c.dir, name), []byte(name), 0o600))
	runGit(c.d.t, c.dir, "add", name)
	runGit(c.d.t, c.dir, "commit", "--quiet", "-m", "Add "+name)
}

// eventually is for a renewal, which on a busy machine ends after the hook that began it.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for began := time.Now(); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("it never happened that " + what)
		}
	}
}
