package workflows

import "github.com/alecthomas/kong"

// Commands returns this package's part of the command line. It goes with the runner's: `init` takes its key step from
// there, and `doctor`, `show` and `hook` what they need of GitHub from here.
func Commands() []kong.Option {
	return []kong.Option{
		kong.DynamicCommand("init", "Write the workflow and a config for this repository, and take a model key.", "", &initCommand{}),
		kong.DynamicCommand("open", "Start a task that can pass between laptops and the Action.", "", &openCommand{}),
		kong.DynamicCommand("continue", "Take a task's lease, check out its branch and print its baton.", "", &continueCommand{}),
		kong.DynamicCommand("save", "Push the held task's commits and baton, and renew the lease.", "", &saveCommand{}),
		kong.DynamicCommand("offer", "Save, and hand the unfinished task on.", "", &offerCommand{}),
		kong.DynamicCommand("end", "Save, and close this leg as finished.", "", &endCommand{}),
		kong.DynamicCommand("session", "Report on an agent's session.", "", &sessionCommand{}),
		Bindings(),
	}
}

// Bindings is the part of Commands on which the runner's commands draw.
func Bindings() kong.Option { return kong.Bind(examineGitHub, showRecord, tendLease) }
