package leg

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/container"
	"github.com/surehand-dev/surehand/runner/internal/guest"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/netgate"
	"github.com/surehand-dev/surehand/runner/internal/process"
)

// installGuest comes before setup, while no code of the repository's has run, so the network can be open for it.
func (l *Leg) installGuest(ctx context.Context) error {
	if l.Guest == nil {
		return nil
	}
	found, err := l.agent.Exec(ctx, process.Command{Script: l.Guest.Find(), Timeout: time.Minute})
	if err != nil || found.ExitCode == 0 {
		return err
	}
	if l.onHost() {
		return cannot("%s is not on PATH. Install it with `npm install --global %s`, or set `image`, and Surehand installs it there.", l.Guest.Title, l.Guest.Package())
	}
	l.Progress.Stage("Installing %s.", l.Guest.Package())
	l.network.SetPolicy(netgate.Policy{Open: true, Read: l.config.Network.Read})
	defer l.network.ForgetUsed() // the agent gains no host by this
	ran, err := l.agent.Exec(ctx, process.Command{Script: l.Guest.Install(), Timeout: max(0, time.Until(l.clock.Deadline))})
	if err == nil && (ran.ExitCode != 0 || ran.TimedOut) {
		return cannot("The installation of %s %s. Use an `image` that has it, or that has npm. It printed:\n%s", l.Guest.Title, ending(ran), tail(ran.Output))
	}
	return err
}

// invite puts the other program in the place of the loop's own runtime.
func (l *Leg) invite(loop *agent.Agent) (err error) {
	driver := &guest.Driver{Agent: loop, Program: l.Guest, Home: "/.surehand/guest", Self: container.WorkerPath, Saves: l.saves(), Remark: l.note}
	if l.onHost() {
		driver.Home = l.guestHome()
		driver.Self, err = os.Executable()
	}
	loop.Tools = slices.DeleteFunc(loop.Tools, func(tool model.Tool) bool {
		return slices.Contains([]string{"bash", "read", "write", "edit", "grep", "glob"}, tool.Name)
	})
	loop.Guest = driver
	return err
}

// guestHome is the same in each leg on the host, since OpenCode ties a session to its folder.
func (l *Leg) guestHome() string { return filepath.Join(l.StateDir, "guest") }

// guestPool keeps the models that the other program can speak to.
func (l *Leg) guestPool(pool *model.Pool) *model.Pool {
	if l.Guest == nil {
		return pool
	}
	protocol := cmp.Or(l.Guest.Protocol, pool.Current().Protocol())
	return cmp.Or(pool.Speaking(protocol), l.Pool.Speaking(protocol))
}
