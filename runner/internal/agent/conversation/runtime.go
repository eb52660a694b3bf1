package conversation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/runtimes"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/result"
)

// InstallRuntime comes before setup, while no code of the repository's has run, so the network can be open for it.
func (r *Runner) InstallRuntime(ctx context.Context) error {
	if r.Runtime == nil {
		return nil
	}
	found, err := r.Sandbox().Exec(ctx, process.Command{Script: r.Runtime.Find(), Timeout: time.Minute})
	if err != nil || found.ExitCode == 0 {
		return err
	}
	if !r.Workspace.Traits().Isolated {
		return result.Cannot("%s is not on PATH. Install it with `npm install --global %s`, or set `image`, and Surehand installs it there.", r.Runtime.Title, r.Runtime.Package())
	}
	r.Progress.Stage("Installing %s.", r.Runtime.Package())
	r.Network.SetPolicy(netgate.Policy{Open: true, Read: r.Config.Network.Read})
	defer r.Network.ForgetUsed() // the agent gains no host by this
	ran, err := r.Sandbox().Exec(ctx, process.Command{Script: r.Runtime.Install(), Timeout: max(0, time.Until(r.Clock.Deadline))})
	if err == nil && (ran.ExitCode != 0 || ran.TimedOut) {
		return result.Cannot("The installation of %s %s. Use an `image` that has it, or that has npm. It printed:\n%s", r.Runtime.Title, verify.Ending(ran), verify.Tail(ran.Output))
	}
	return err
}

// useRuntime puts the other program in the place of the loop's own runtime.
func (r *Runner) useRuntime(loop *agent.Agent) {
	driver := &runtimes.Driver{Agent: loop, Program: r.Runtime, Sandbox: r.Sandbox(), Root: placeOf(r.Sandbox()).Dir,
		Home: r.Sandbox().Paths.Runtime, Self: r.Sandbox().Paths.Self, Saves: r.Saves(), Remark: r.Note}
	loop.Tools = slices.DeleteFunc(loop.Tools, func(tool model.Tool) bool {
		return slices.Contains([]string{"bash", "read", "write", "edit", "grep", "glob"}, tool.Name)
	})
	loop.Runtime = driver
}

// runtimePool keeps the models that the other program can speak to.
func (r *Runner) runtimePool(pool *model.Pool) *model.Pool {
	if r.Runtime == nil {
		return pool
	}
	protocol := cmp.Or(r.Runtime.Protocol, pool.Current().Protocol())
	return cmp.Or(pool.Speaking(protocol), r.Pool.Speaking(protocol))
}
