package leg

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/runtimes"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// installRuntime comes before setup, while no code of the repository's has run, so the network can be open for it.
func (l *Leg) installRuntime(ctx context.Context) error {
	if l.Runtime == nil {
		return nil
	}
	found, err := l.agent.Exec(ctx, process.Command{Script: l.Runtime.Find(), Timeout: time.Minute})
	if err != nil || found.ExitCode == 0 {
		return err
	}
	if l.onHost() {
		return cannot("%s is not on PATH. Install it with `npm install --global %s`, or set `image`, and Surehand installs it there.", l.Runtime.Title, l.Runtime.Package())
	}
	l.Progress.Stage("Installing %s.", l.Runtime.Package())
	l.network.SetPolicy(netgate.Policy{Open: true, Read: l.config.Network.Read})
	defer l.network.ForgetUsed() // the agent gains no host by this
	ran, err := l.agent.Exec(ctx, process.Command{Script: l.Runtime.Install(), Timeout: max(0, time.Until(l.clock.Deadline))})
	if err == nil && (ran.ExitCode != 0 || ran.TimedOut) {
		return cannot("The installation of %s %s. Use an `image` that has it, or that has npm. It printed:\n%s", l.Runtime.Title, ending(ran), tail(ran.Output))
	}
	return err
}

// useRuntime puts the other program in the place of the loop's own runtime.
func (l *Leg) useRuntime(loop *agent.Agent) (err error) {
	driver := &runtimes.Driver{Agent: loop, Program: l.Runtime, Sandbox: l.agent, Root: l.placeOf(l.agent).Dir,
		Home: "/.surehand/guest", Self: container.WorkerPath, Saves: l.saves(), Remark: l.note}
	if l.onHost() {
		driver.Home = l.runtimeHome()
		driver.Self, err = os.Executable()
	}
	loop.Tools = slices.DeleteFunc(loop.Tools, func(tool model.Tool) bool {
		return slices.Contains([]string{"bash", "read", "write", "edit", "grep", "glob"}, tool.Name)
	})
	loop.Runtime = driver
	return err
}

// runtimeHome is the same in each leg on the host, since OpenCode ties a session to its folder.
func (l *Leg) runtimeHome() string { return filepath.Join(l.StateDir, "guest") }

// runtimePool keeps the models that the other program can speak to.
func (l *Leg) runtimePool(pool *model.Pool) *model.Pool {
	if l.Runtime == nil {
		return pool
	}
	protocol := cmp.Or(l.Runtime.Protocol, pool.Current().Protocol())
	return cmp.Or(pool.Speaking(protocol), l.Pool.Speaking(protocol))
}
