package verify

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
)

// SurveyConflicts finds the markers in the base, before the agent has run.
func (s *Setup) SurveyConflicts(ctx context.Context) error {
	if !s.Conflicted {
		return nil
	}
	marked, err := s.Sandbox().Marked(ctx)
	if err != nil {
		return fmt.Errorf("cannot look for conflict markers: %w", err)
	}
	oneSided := &changeset.Set{Base: s.Sandbox().Beginning.Base}
	for _, entry := range marked {
		s.marked = append(s.marked, entry.Path)
		if entry.Data != nil {
			entry.Data = firstSide(entry.Data)
			oneSided.Entries = append(oneSided.Entries, entry)
		}
	}
	if s.Journal.SetupHosts != nil {
		return nil
	}
	return s.learnSetupHosts(ctx, oneSided)
}

// learnSetupHosts stands in for a first setup that broke on the markers before it had reached its hosts, which would
// shut the agent and the check out of them. It runs setup on a copy with one side of each conflict: no work of the agent's.
func (s *Setup) learnSetupHosts(ctx context.Context, oneSided *changeset.Set) error {
	s.Progress.Stage("Setup failed on the conflicts, so it is tried on one side of them, to learn which hosts it needs.")
	box, err := s.Workspace.Fresh(ctx)
	if err != nil {
		return result.Cannot("The sandbox could not start: %v", err)
	}
	defer box.Close()
	if _, err := box.Checkout(ctx, oneSided); err != nil {
		return err
	}
	if _, err := s.run(ctx, box, s.Clock.Deadline); err != nil {
		return err
	}
	s.keepSetupHosts(ctx, box)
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

// MarkersLeft tells the agent of the conflicts that it has not resolved, or is "".
func (c *Checker) MarkersLeft() string {
	if c.Change.Set == nil {
		return ""
	}
	paths := changeset.Unresolved(c.Setup.marked, c.Change.Set.Entries)
	if len(paths) == 0 {
		return ""
	}
	return "Conflict markers are left in:\n- " + strings.Join(paths[:min(refusalsToRelate, len(paths))], "\n- ") +
		"\nResolve them, then finish again. If they belong in a file, as in a test of merging, leave them there and say so."
}
