package bot

import (
	"context"
	"io"
	"os"

	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/setup"
	"github.com/surehand-dev/surehand/workflows"
)

// setupCommand is `surehand bot setup`, which creates the GitHub App.
type setupCommand struct {
	URL  string `required:"" help:"The public address at which GitHub will reach the bot." placeholder:"https://HOST"`
	Org  string `help:"The organisation that will own the App (default: your own account)." placeholder:"LOGIN"`
	Name string `help:"The App's name, which must be unique on GitHub (default: surehand-ORG)." placeholder:"NAME"`
	Port uint16 `help:"The port of the page on 127.0.0.1, to forward over SSH (default: a free one)." placeholder:"PORT"`
}

func (c *setupCommand) options() (setup.Options, error) {
	options := setup.Options{URL: c.URL, Organization: c.Org, Name: c.Name, Port: c.Port,
		ServerURL: os.Getenv("GITHUB_SERVER_URL"), APIURL: os.Getenv("GITHUB_API_URL")}
	if err := workflows.CheckServer(options.ServerURL, options.APIURL); err != nil {
		return options, err
	}
	return options.Checked()
}

// Validate makes a bad value a usage error. The parser calls it before it reports a missing --url.
func (c *setupCommand) Validate() error {
	if c.URL == "" {
		return nil
	}
	_, err := c.options()
	return err
}

// Run waits for a person to create the App in a browser.
func (c *setupCommand) Run(ctx context.Context, stdout io.Writer) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	dir, err := settings.Dir(os.Getenv)
	if err != nil {
		return err
	}
	return setup.Run(ctx, options, dir, stdout)
}
