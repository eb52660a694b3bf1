package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/launch"
	"github.com/surehand-dev/surehand/runner/internal/library"
	"github.com/surehand-dev/surehand/runner/internal/plugin"
	"github.com/surehand-dev/surehand/runner/internal/progress"
)

type subagentCommand struct {
	Name string `arg:"" optional:"" help:"A subagent in .claude/agents. With none, they are listed."`
	Task string `arg:"" optional:"" help:"What it should find out."`
	legFlags
	Image string `placeholder:"IMAGE|host" help:"Work in a container of this image. The default, host, is not sandboxed."`
	workspaceFlag
}

func (c *subagentCommand) Run(ctx context.Context, stdout io.Writer) error {
	entries, unseen, err := workingMarkdown(ctx, c.Workspace, library.SubagentsDir)
	if err != nil {
		return err
	}
	all, faults := library.ReadSubagents(entries)
	if faults = append(faults, unseen...); c.Name == "" {
		return listSubagents(stdout, all, faults)
	}
	subagent, err := all.Find(c.Name)
	if err != nil {
		return launch.BadSettings(errors.New(strings.Join(append([]string{err.Error()}, faults...), "\n")))
	}
	if strings.TrimSpace(c.Task) == "" {
		return launch.BadSettings(fmt.Errorf(`the task is missing: give it as in surehand subagent %s "What should change?"`, subagent.Name))
	}
	run := runCommand{Task: c.Task, legFlags: c.legFlags, Image: c.Image, workspaceFlag: c.workspaceFlag}
	return run.ask(ctx, stdout, subagent.Name)
}

func listSubagents(stdout io.Writer, all library.Subagents, faults []string) error {
	if len(all) == 0 {
		fmt.Fprintf(stdout, "This checkout has no subagent. Each is a Markdown file in %s.\n", library.SubagentsDir)
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range all.Names() {
		fmt.Fprintf(table, "%s\t%s\n", name, all[name].Description)
	}
	printFaults(table, faults)
	return table.Flush()
}

func printFaults(out io.Writer, faults []string) {
	for _, fault := range faults {
		fmt.Fprintln(out, escapeInvisible(fault))
	}
}

type playbooksCommand struct {
	Name string `arg:"" optional:"" help:"The playbook to print. With none, they are listed."`
	workspaceFlag
}

func (c *playbooksCommand) Run(ctx context.Context, stdout io.Writer) error {
	entries, faults, err := workingMarkdown(ctx, c.Workspace, library.PlaybooksDir)
	if _, outside := errors.AsType[launch.SettingsError](err); err != nil && (!outside || c.Workspace != ".") {
		return err // those that come with Surehand can be read anywhere
	}
	all := library.ReadPlaybooks(entries)
	if c.Name != "" {
		playbook, err := all.Find(c.Name)
		if err != nil {
			return launch.BadSettings(err)
		}
		for line := range strings.SplitSeq(playbook.Text, "\n") {
			fmt.Fprintln(stdout, escapeInvisible(strings.ReplaceAll(line, "\t", "    ")))
		}
		return nil
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range all.Names() {
		switch p := all[name]; {
		case p.Fault != nil:
			faults = append(faults, library.Unused(p.Path, p.Fault))
		case p.Path == "":
			fmt.Fprintf(table, "%s\tbuilt in\t%s\n", name, p.Description)
		default:
			fmt.Fprintf(table, "%s\tyours\t%s\n", name, p.Description)
		}
	}
	printFaults(table, faults)
	fmt.Fprintln(table, "\nTo use one, write `playbook: NAME` in a task.")
	return table.Flush()
}

// workingMarkdown reads what a task that began now would find under dir, and has a sentence on each file that it would not.
func workingMarkdown(ctx context.Context, workspace, dir string) (entries []changeset.Entry, unseen []string, err error) {
	checkout, err := findCheckout(workspace)
	if err != nil {
		return nil, nil, launch.BadSettings(err)
	}
	if _, err := os.Lstat(filepath.Join(checkout, dir)); err != nil {
		return nil, nil, nil
	}
	listing, err := exec.CommandContext(ctx, "git", "-C", checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", dir).Output()
	if err != nil {
		return nil, nil, fmt.Errorf("git could not list %s: %w", dir, err)
	}
	seen := strings.Split(string(listing), "\x00")
	err = fs.WalkDir(os.DirFS(checkout), dir, func(name string, entry fs.DirEntry, err error) error {
		switch file := filepath.Join(checkout, name); {
		case err != nil:
			return err
		case files.Resolve(file) != file:
			unseen = append(unseen, library.Unused(name, errors.New("a task follows no link; copy the files instead")))
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir() || !library.IsMarkdown(name):
		case !slices.Contains(seen, name):
			unseen = append(unseen, library.Unused(name, errors.New("git ignores it; add it with `git add -f`")))
		default:
			data, _, err := files.Head(file, library.MaxFileBytes+1)
			entries = append(entries, changeset.Entry{Path: name, Mode: changeset.Regular, Data: data})
			return err
		}
		return nil
	})
	return entries, unseen, err
}

type pluginsCommand struct {
	Dir string `arg:"" help:"The plugin's folder."`
}

func (c *pluginsCommand) Run(stdout io.Writer) error {
	parts, err := plugin.Audit(c.Dir)
	if err != nil {
		return launch.BadSettings(err)
	}
	admitted := 0
	for _, part := range parts {
		verdict := "refuse"
		if part.Admitted {
			verdict, admitted = "admit", admitted+1
		}
		fmt.Fprintf(stdout, "%-6s  %s %s\n        %s\n", verdict, part.Kind, progress.OneLine(part.Name, 300), progress.OneLine(part.Reason, 300))
	}
	fmt.Fprintf(stdout, "\nSurehand would admit %d and refuse %d. Nothing was run or installed.\n", admitted, len(parts)-admitted)
	if admitted > 0 {
		fmt.Fprintf(stdout, "To use one, read it, and copy it to %s or %s.\n", library.SubagentsDir, library.PlaybooksDir)
	}
	return nil
}
