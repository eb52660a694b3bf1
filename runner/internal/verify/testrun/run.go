package testrun

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// Run is process.Run for a command that may run tests. Where results cannot be collected, the command runs all the same.
func Run(ctx context.Context, root string, command process.Command) (process.Result, Results, error) {
	found := survey(root)
	hooks, err := installHooks(found, command)
	if err != nil {
		ran, err := process.Run(ctx, root, command)
		return ran, Results{Incomplete: true}, err
	}
	defer os.RemoveAll(hooks.dir)
	printed := newPrinted(found)
	output := &lines{take: printed.line}
	writers := []io.Writer{output}
	if command.Live != nil {
		writers = append(writers, command.Live)
	}
	command.Env, command.Live = hooks.variables.Pairs(), io.MultiWriter(writers...)
	ran, err := process.Run(ctx, root, command)
	output.end()

	all := readRecords(filepath.Join(hooks.dir, recordsDir), found.root)
	known := all.results()
	names := namesOf(known)
	for report := range found.newReports() {
		if !report.repeats(names) {
			all.addAll(report.results())
		}
	}
	all.addAll(printed.results(len(known.Runners) > 0))
	all.incomplete = all.incomplete || ran.TimedOut || found.tooLarge
	return ran, all.results(), err
}

// printed reads a command's output, for the runners that need no hook.
type printed struct {
	cargo cargo
	tap   tap
	jvm   jvm
}

func newPrinted(found *checkout) *printed {
	return &printed{cargo: cargo{checkout: found}, tap: tap{report: report{root: found.root}}}
}

func (p *printed) line(line string) {
	line = withoutColour(line)
	p.cargo.line(line)
	p.tap.line(line)
	p.jvm.line(line)
}

// results leaves TAP out beside a hooked runner, where it is either the same tests again, or what one of them printed.
func (p *printed) results(hooked bool) Results {
	all := p.cargo.results().Join(p.jvm.results())
	if hooked {
		return all
	}
	return all.Join(p.tap.end().results())
}
