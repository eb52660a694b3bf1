// Package bot is the optional GitHub App: it turns webhooks into workflow dispatches, and revives dead runs.
package bot

import "github.com/alecthomas/kong"

// Commands returns `surehand bot` and its subcommands.
func Commands() []kong.Option {
	return []kong.Option{kong.DynamicCommand("bot", "Run or set up the optional GitHub App.", "", &botCommand{})}
}

type botCommand struct {
	Serve serveCommand `cmd:"" default:"withargs" help:"Run the optional GitHub App; bot --listen ADDR does the same."`
	Setup setupCommand `cmd:"" help:"Create the App on GitHub, and store its key and secret."`
}
