package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/launch"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/result"
)

// maxTaskRunes is what the Actions tab takes, so that a task that works here works there.
const maxTaskRunes = 65_535

// errReported makes the exit code 1 when the report has already said why.
var errReported = errors.New("")

type runCommand struct {
	Task      string `arg:"" help:"What should be done."`
	Accept    string `placeholder:"CMD" help:"A command that must succeed on the result. Without one the outcome is \"not checked\"."`
	Model     string `placeholder:"PROVIDER/NAME" help:"The model. By default, one for the key that is set."`
	BaseURL   string `placeholder:"URL" help:"The model server's address. It gets the model's key."`
	Image     string `placeholder:"IMAGE|host" help:"Work in a container of this image. The default, host, is not sandboxed."`
	Workspace string `placeholder:"DIR" default:"." help:"A folder in the git repository to work on."`
	Config    string `placeholder:"FILE" help:"Read this instead of .github/surehand.yml."`
	JSON      bool   `help:"Print the result as JSON."`
}

func (c *runCommand) Run(ctx context.Context, stdout io.Writer) error {
	options, err := c.options()
	if err != nil {
		return launch.BadSettings(err)
	}
	if err := process.Conceal(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	leg, release, err := launch.Local(options)
	if err != nil {
		return err
	}
	defer release()
	outcome, _ := leg.Run(ctx)
	return printResult(stdout, outcome, c.JSON)
}

func (c *runCommand) options() (o launch.Options, err error) {
	var id [5]byte
	rand.Read(id[:])
	o = launch.Options{Task: fmt.Sprintf("%x", id), Leg: 1, Text: files.Text([]byte(c.Task)), Getenv: os.Getenv, Log: os.Stderr}
	if o.Text == "" {
		return o, errors.New(`the task is empty: say what should be done, as in surehand run "Fix the failing test"`)
	}
	if utf8.RuneCountInString(o.Text) > maxTaskRunes {
		return o, fmt.Errorf("the task is over %d characters: put the details in a file, and name that file in the task", maxTaskRunes)
	}
	if o.Checkout, err = findCheckout(c.Workspace); err != nil {
		return o, err
	}
	if o.Home, err = home(); err != nil {
		return o, err
	}
	if files.Inside(o.Checkout, files.Resolve(o.Home)) {
		return o, fmt.Errorf("the state folder %s is inside the repository, where the agent could change it: set SUREHAND_HOME to a folder outside", o.Home)
	}
	flags := config.Config{Accept: strings.TrimSpace(c.Accept), Image: strings.TrimSpace(c.Image)}
	if c.Model != "" || c.BaseURL != "" {
		flags.Models = []config.Model{{Model: strings.TrimSpace(c.Model), BaseURL: strings.TrimSpace(c.BaseURL)}}
	}
	o.Config, err = loadSettings(flags, o.Checkout, c.Config)
	return o, err
}

func printResult(stdout io.Writer, outcome *result.Result, asJSON bool) error {
	text := "\n" + outcome.Text()
	if asJSON {
		text = escapeInvisible(outcome.JSON())
	}
	if _, err := fmt.Fprintln(stdout, strings.TrimRight(text, "\n")); err != nil {
		return err
	}
	if !outcome.OK() {
		return errReported
	}
	return nil
}

// escapeInvisible escapes what JSON allows in a string but a terminal may act on, such as U+009B.
func escapeInvisible(oneLineJSON []byte) string {
	var out strings.Builder
	for _, r := range string(oneLineJSON) {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
