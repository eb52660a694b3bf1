package cli

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/surehand-dev/surehand/runner/internal/agent/runtimes"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

type workerCommand struct {
	Marks []string `arg:"" optional:"" passthrough:"all" help:"Words by which a later leg finds this process."`
}

func (workerCommand) Run() error {
	// The worker keeps little between calls, so collecting early is cheap and halves its idle heap.
	debug.SetGCPercent(50)
	return worker.Serve(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout})
}

type runtimeHookCommand struct{}

func (runtimeHookCommand) Run() error { return runtimes.PassHook(os.Stdin, os.Stdout) }
