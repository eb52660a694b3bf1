package laptop

import (
	"github.com/alecthomas/kong"
)

// Commands pass a task between checkouts and the Action.
func Commands() []kong.Option {
	return []kong.Option{
		kong.DynamicCommand("open", "Start a task that can pass between laptops and the Action.", "", &openCommand{}),
		kong.DynamicCommand("continue", "Take a task's lease, check out its branch and print its baton.", "", &continueCommand{}),
		kong.DynamicCommand("save", "Push the held task's commits and baton, and renew the lease.", "", &saveCommand{}),
		kong.DynamicCommand("offer", "Save, and hand the unfinished task on.", "", &offerCommand{}),
		kong.DynamicCommand("end", "Save, and close this leg as finished.", "", &endCommand{}),
		kong.DynamicCommand("session", "Report on an agent's session.", "", &sessionCommand{}),
	}
}
