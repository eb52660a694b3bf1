package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/scaffold"
)

const defaultAction = "surehand-dev/surehand@main"

// Commands returns this package's part of the command line.
func Commands() []kong.Option {
	return []kong.Option{kong.DynamicCommand("init", "Write the workflow and a config for this repository.", "", &initCommand{})}
}

// initCommand is `surehand init`, which sets up the repository around the working directory.
type initCommand struct {
	Action string `help:"Where the action lives (default: surehand-dev/surehand@main)." placeholder:"OWNER/REPO@REF"`
	Force  bool   `help:"Overwrite a workflow or config that differs."`
}

// Validate refuses an Action that is not OWNER/REPO@REF. The command-line parser calls it, and so does Run.
func (c *initCommand) Validate() error {
	valid := regexp.MustCompile(`^[A-Za-z0-9][\w-]*(/[\w.-]+)+@\w([\w./+-]*[\w+-])?$`)
	if action := c.action(); len(action) > 500 || !valid.MatchString(action) || strings.Contains(action, "..") {
		return fmt.Errorf("--action must be OWNER/REPO@REF, as in %s, not %.100q", defaultAction, c.Action)
	}
	return nil
}

func (c *initCommand) action() string { return cmp.Or(strings.TrimSpace(c.Action), defaultAction) }

// Run writes the workflow and the config, and prints what is left to do.
func (c *initCommand) Run(stdout io.Writer) error {
	if err := c.Validate(); err != nil {
		return err
	}
	root, err := openCheckout()
	if err != nil {
		return usageError{err}
	}
	defer root.Close()
	project := config.Detect(func(name string) ([]byte, bool) {
		data, err := root.ReadFile(name)
		return data, err == nil
	})
	if err := c.write(stdout, root, scaffold.WorkflowPath, scaffold.Workflow(c.action())); err != nil {
		return err
	}
	if err := c.write(stdout, root, config.Path, scaffold.Config(project)); err != nil {
		return err
	}
	c.advise(stdout)
	return nil
}

// usageError gives the exit code of wrong usage.
type usageError struct{ error }

func (usageError) ExitCode() int { return 2 }

// openCheckout opens the top of the enclosing repository. As a root, it lets no link lead a write out of it.
func openCheckout() (*os.Root, error) {
	start, err := os.Getwd()
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return os.OpenRoot(dir)
		}
		if dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("%s is not inside a git repository; run `surehand init` in a checkout of your project", start)
		}
	}
}

func (c *initCommand) write(stdout io.Writer, root *os.Root, name, text string) error {
	old, err := root.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case strings.ReplaceAll(strings.TrimPrefix(string(old), "\uFEFF"), "\r\n", "\n") == text:
		fmt.Fprintf(stdout, "%s is up to date.\n", name)
		return nil
	case name == scaffold.WorkflowPath && c.Action != "" && scaffold.IsWorkflow(string(old)):
	case !c.Force:
		fmt.Fprintf(stdout, "Kept %s, which differs from what init writes. --force overwrites it.\n", name)
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.WriteFile(name, []byte(text), 0o644); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Wrote %s\n", name)
	return nil
}

func (c *initCommand) advise(stdout io.Writer) {
	action := c.action()
	if action == defaultAction {
		fmt.Fprintf(stdout, "\nNothing is published at %s yet, so a workflow that uses it cannot run.\n"+
			"Push a copy of Surehand to a repository of yours, and name it with --action OWNER/REPO@REF.\n", action)
	}
	if _, ref, _ := strings.Cut(action, "@"); !plumbing.IsHash(ref) {
		fmt.Fprintf(stdout, "\nThe action gets your model key, and %q can be moved. Pin it: use a commit's full SHA as REF.\n", ref)
	}
	fmt.Fprintf(stdout, `
Commit both files to the default branch. Two steps are left, on GitHub:
  1. Add a model key, such as ANTHROPIC_API_KEY or OPENAI_API_KEY, under Settings > Secrets and variables > Actions.
  2. Turn on %s.
Then type a task under Actions > Surehand > Run workflow.
`, pullRequestSetting)
}
