package verify

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/verify/lend"
	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/text"
)

// borrowing is what checks on the host get from a person's checkout, such as node_modules.
type borrowing struct {
	*lend.Lender
	paths []string
	// variables lead into the copy, where the person's lead into the checkout, as those of an activated .venv do.
	variables process.Variables
}

// borrow fills a fresh copy. What the agent has created or changed and git ignores is never among it.
func (c *Checker) borrow(ctx context.Context, box *workspace.Sandbox) (err error) {
	if !c.Workspace.Traits().InPlace {
		return nil
	}
	if c.borrowed == nil {
		c.borrowed, err = c.chooseLoans(ctx, box)
		if err != nil {
			return err
		}
	}
	tooLarge, err := c.borrowed.Lend(ctx, c.borrowed.paths)
	if err != nil {
		return fmt.Errorf("cannot copy what git ignores for the check: %w", err)
	}
	if len(tooLarge) > 0 {
		c.Note("The check ran without %s, which git ignores. On the host it gets copies of up to %d GiB, %d files and half of the free disk. "+
			"If the check needs more, set `setup` to make it, or use --image local.", firstFew(tooLarge), lend.MaxBytes>>30, lend.MaxFiles)
		c.borrowed.paths = slices.DeleteFunc(c.borrowed.paths, func(path string) bool { return slices.Contains(tooLarge, filepath.Clean(path)) })
	}
	return box.Adopt(ctx, process.Exports{Set: c.borrowed.variables})
}

// listMentions prints the variables that hold a text, but for one of several lines.
const listMentions = `for name in $(compgen -e); do
	[[ $name == HOME || ${!name} != *%s* || ${!name} == *$'\n'* ]] || printf '%%s=%%s\n' "$name" "${!name}"
done`

func (c *Checker) chooseLoans(ctx context.Context, box *workspace.Sandbox) (*borrowing, error) {
	lender := lend.New(c.Checkout, box.Dir, c.agentBegan)
	listed, err := box.Exec(ctx, process.Command{Script: fmt.Sprintf(listMentions, text.ShellWord(lender.From)), Timeout: time.Minute})
	if err != nil {
		return nil, err
	}
	b := &borrowing{Lender: lender, variables: process.Variables{testrun.CopyOf: lender.From}}
	for name, value := range process.VariablesOf(strings.Split(listed.Output, "\n")) {
		b.variables[name] = lender.Text(value)
	}
	for _, path := range c.Sandbox().Beginning.Ignored {
		// With a setup the copy makes its own, but for the tools that setup itself may need.
		if !inCache(path) && (len(c.Config.Setup) == 0 || strings.Contains(listed.Output, wholeOf(filepath.Join(lender.From, path)))) {
			b.paths = append(b.paths, path)
		}
	}
	return b, nil
}

// inCache also knows the files of a cache that ignores itself, which git lists one by one.
func inCache(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), snapshot.IsCache)
}

// wholeOf is the virtual environment of which path is a part, or else path.
func wholeOf(path string) string {
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "pyvenv.cfg")); err == nil {
		return filepath.Dir(path)
	}
	return path
}

// baselineMark is a file that dates the baseline by the file system's own clock.
func (c *Checker) baselineMark() string { return filepath.Join(c.StateDir, "baseline") }

// agentBegan is the time from which a change to an ignored file may be the agent's.
func (c *Checker) agentBegan() int64 {
	if len(c.Journal.Messages) == 0 {
		return math.MaxInt64
	}
	return lend.ChangedAt(c.baselineMark())
}

// noteIgnored says how the tree that was checked differs from a clone.
func (c *Checker) noteIgnored() {
	seen, changed := slices.DeleteFunc(slices.Clone(c.Sandbox().Lent), inCache), []string(nil)
	if c.borrowed != nil {
		seen, changed = c.borrowed.paths, c.borrowed.Changed(c.borrowed.paths)
	}
	if len(seen) > 0 {
		c.Note("The check also saw what git ignores in this checkout, such as %s", firstFew(seen))
	}
	if len(changed) > 0 {
		c.Note("The check ran without the changes that were made to ignored files during the task, as to %s. "+
			"If it needs them, set `setup` to make them.", firstFew(changed))
	}
}

func firstFew(paths []string) string { return strings.Join(paths[:min(3, len(paths))], ", ") }
