package workflows

import (
	"github.com/alecthomas/kong"

	"github.com/surehand-dev/surehand/workflows/internal/laptop"
	"github.com/surehand-dev/surehand/workflows/internal/setup"
)

// Commands returns this package's part of the command line. It goes with the runner's: `init` takes its key step from
// there, and `doctor`, `show` and `hook` what they need of GitHub from here.
func Commands() []kong.Option {
	return append([]kong.Option{
		kong.DynamicCommand("init", "Write the workflow and a config for this repository, and take a model key.", "", &setup.InitCommand{}),
		Bindings(),
	}, laptop.Commands()...)
}

// Bindings is the part of Commands on which the runner's commands draw.
func Bindings() kong.Option {
	return kong.Bind(setup.ExamineGitHub, laptop.ShowRecord, laptop.TendLease)
}
