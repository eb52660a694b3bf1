package leg

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// setupAdvice lists the failed command and those after it, which never ran.
func (l *Leg) setupAdvice(failed string, ran process.Result) string {
	remaining := l.config.Setup[slices.Index(l.config.Setup, failed):]
	return l.redact.Replace(fmt.Sprintf("The setup command `%s` %s in this sandbox, perhaps because of the conflicts. It printed:\n%s\n\n"+
		"Once they are resolved, finish the setup yourself:\n%s", failed, ending(ran), tail(ran.Output), strings.Join(remaining, "\n")))
}

// surveyConflicts finds the markers in the base, before the agent has run.
func (l *Leg) surveyConflicts(ctx context.Context) error {
	if !l.Conflicted {
		return nil
	}
	marked, err := l.agent.Marked(ctx)
	if err != nil {
		return fmt.Errorf("cannot look for conflict markers: %w", err)
	}
	oneSided := &changeset.Set{Base: l.beginning.Base}
	for _, entry := range marked {
		if l.marked = append(l.marked, entry.Path); entry.Data != nil {
			entry.Data = firstSide(entry.Data)
			oneSided.Entries = append(oneSided.Entries, entry)
		}
	}
	if l.Journal.SetupHosts != nil {
		return nil
	}
	return l.learnSetupHosts(ctx, oneSided)
}

// learnSetupHosts stands in for a first setup that broke on the markers before it had reached its hosts, which would
// shut the agent and the check out of them. It runs setup on a copy with one side of each conflict: no work of the agent's.
func (l *Leg) learnSetupHosts(ctx context.Context, oneSided *changeset.Set) error {
	l.Progress.Stage("Setup failed on the conflicts, so it is tried on one side of them, to learn which hosts it needs.")
	box, err := l.freshSandbox(ctx)
	if err != nil {
		return cannot("The sandbox could not start: %v", err)
	}
	defer box.Close()
	if _, err := box.Checkout(ctx, oneSided); err != nil {
		return err
	}
	if _, _, err := l.setUp(ctx, box, l.clock.Deadline); err != nil {
		return err
	}
	l.keepSetupHosts()
	return nil
}

// firstSide resolves each conflict in favour of the lines that come first.
func firstSide(data []byte) []byte {
	kept := []byte{}
	inside, skipping := false, false
	for line := range bytes.Lines(data) {
		switch {
		case bytes.HasPrefix(line, []byte("<<<<<<< ")):
			inside = true
		case inside && bytes.HasPrefix(line, []byte(">>>>>>> ")):
			inside, skipping = false, false
		case inside && string(bytes.TrimSpace(line)) == "=======":
			skipping = true
		case !skipping:
			kept = append(kept, line...)
		}
	}
	return kept
}

func (l *Leg) markersLeft() string {
	if l.change.Set == nil {
		return ""
	}
	paths := changeset.Unresolved(l.marked, l.change.Set.Entries)
	if len(paths) == 0 {
		return ""
	}
	return "Conflict markers are left in:\n- " + strings.Join(paths[:min(refusalsToRelate, len(paths))], "\n- ") +
		"\nResolve them, then finish again. If they belong in a file, as in a test of merging, leave them there and say so."
}
