// Package cli holds the commands that work in a local checkout.
package cli

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/surehand-dev/surehand/runner/internal/worker"
)

// Commands lists them for the parser.
func Commands() []kong.Option {
	return []kong.Option{
		kong.DynamicCommand("run", "Work on a task in this checkout.", "", &runCommand{}),
		kong.DynamicCommand("worker", "Serve tool calls on standard input and output.", "", &workerCommand{}, `hidden:""`),
	}
}

type workerCommand struct{}

func (workerCommand) Run() error {
	// The worker keeps little between calls, so collecting early is cheap and halves its idle heap.
	debug.SetGCPercent(50)
	return worker.Serve(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout})
}
