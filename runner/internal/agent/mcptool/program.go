package mcptool

import (
	"cmp"
	"os/exec"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// program is a server on stdio, with what it has written to stderr.
type program struct {
	*exec.Cmd
	stderr process.Output
}

func (c *Client) newProgram() *program {
	p := &program{Cmd: exec.Command(c.Server.Command[0], c.Server.Command[1:]...)}
	// In the checkout, a launcher such as npx would run what the repository or the agent has put there.
	p.Dir, p.Env = "/", process.Inherit("PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR")
	if c.Secret != "" {
		p.Env = append(p.Env, cmp.Or(c.Server.SecretEnv, c.Server.Secret)+"="+c.Secret)
	}
	p.Stderr, p.WaitDelay, p.SysProcAttr = &p.stderr, time.Second, &syscall.SysProcAttr{Setsid: true}
	return p
}

// stop ends the children, which the SDK leaves running.
func (p *program) stop() {
	if p.Process != nil {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // mostly there is none
	}
}
