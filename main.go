// Surehand turns a task into a pull request that says truthfully what was checked.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/surehand-dev/surehand/action"
	"github.com/surehand-dev/surehand/bot"
	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/workflows"
)

const exitUsage = 2

func main() {
	args := helpAsFlags(os.Args[1:])
	command, err := newParser(args).Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "surehand: %v\nSee surehand --help.\n", withoutKeys(err.Error()))
		os.Exit(exitUsage)
	}
	if err := command.Run(); err != nil {
		os.Exit(report(err))
	}
}

// rootFlags go before any command.
type rootFlags struct {
	Version kong.VersionFlag `help:"Print the version."`
}

func newParser(args []string) *kong.Kong {
	return kong.Must(&rootFlags{}, append(commands(args),
		kong.Name("surehand"),
		kong.Description("A coding agent whose pull requests say truthfully what was checked."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Help(printHelp),
		kong.Vars{"version": version()},
		kong.BindTo(context.Background(), (*context.Context)(nil)),
		kong.BindTo(os.Stdout, (*io.Writer)(nil)),
	)...)
}

// commands leaves the others out for a task, a hook or a worker, since building them all is a good part of its start.
func commands(args []string) []kong.Option {
	if len(args) > 0 {
		if only := runner.Frequent(args[0]); only != nil {
			return []kong.Option{only, workflows.Bindings()}
		}
	}
	return slices.Concat(runner.Commands(), workflows.Commands(), action.Commands(), bot.Commands(), completionCommands())
}

// withoutKeys hides long words with a digit, since the parser repeats a stray argument, and that may be a key.
func withoutKeys(message string) string {
	return regexp.MustCompile(`[\w-]{20,}`).ReplaceAllStringFunc(message, func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return "[hidden]"
		}
		return word
	})
}

// report prints an error, unless its message is empty because the command has already said it all.
func report(err error) (exitCode int) {
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "surehand:", err)
	}
	if coded := new(kong.ExitCoder); errors.As(err, coded) {
		return (*coded).ExitCode()
	}
	return 1
}
