package probe

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// checkout is a folder in which real commands run.
type checkout struct {
	*testing.T
	dir string
}

func newCheckout(t *testing.T, setup string) checkout {
	c := checkout{t, filepath.Join(t.TempDir(), "work")}
	if err := os.Mkdir(c.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	c.run(setup)
	return c
}

func (c checkout) try(script string, env ...string) (string, error) {
	cmd := exec.Command("bash", "-c", script)
	// In a group of its own, "kill -9 0" ends the script and all that it started, as a crash does.
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+filepath.Dir(c.dir), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Dev", "GIT_COMMITTER_NAME=Dev", "EMAIL=dev@example.com")
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (c checkout) run(script string, env ...string) string {
	c.Helper()
	output, err := c.try(script, env...)
	if err != nil {
		c.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

func (c checkout) planOrNil(script string) *Plan {
	return ForCommand(shell.Classify(script, shell.Place{Dir: c.dir, Home: filepath.Dir(c.dir)}), c.dir, "task-7")
}

// plan returns the plan as the ledger would give it back.
func (c checkout) plan(script string) *Plan {
	c.Helper()
	return c.stored(c.planOrNil(script))
}

func (c checkout) stored(plan *Plan) (loaded *Plan) {
	c.Helper()
	text, err := json.Marshal(plan)
	if err != nil || json.Unmarshal(text, &loaded) != nil || loaded == nil {
		c.Fatalf("no plan: %s, %v", text, err)
	}
	return loaded
}

func (c checkout) expect(plan *Plan, state State, words ...string) {
	c.Helper()
	finding, err := plan.Settle(c.Context())
	if err != nil || finding.State != state {
		c.Fatalf("got %+v, %v; want %s", finding, err, state)
	}
	for _, word := range words {
		if !strings.Contains(finding.Text, word) {
			c.Errorf("%q lacks %q", finding.Text, word)
		}
	}
}

func (c checkout) expectError(plan *Plan, words string) {
	c.Helper()
	if finding, err := plan.Settle(c.Context()); err == nil || !strings.Contains(err.Error(), words) {
		c.Errorf("got %+v, %v; want an error with %q", finding, err, words)
	}
}
