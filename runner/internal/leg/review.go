package leg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/stage"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/result"
)

const maxDiffBytes = 60 << 10

func (l *Leg) reviewers() int {
	counts := l.preset.Reviewers
	return rated(l.Journal.Stages, counts.Easy, counts.Mid, counts.Hard)
}

// review has each change read once. The reviewers see the request and the diff, and nothing of the agent's conversation.
func (l *Leg) review(ctx context.Context) (string, error) {
	j, count := l.Journal, l.reviewers()
	if count == 0 || len(l.change.Set.Entries) == 0 || j.Stages.Reviewed == l.change.Digest() {
		return "", nil
	}
	brief, err := l.reviewBrief(ctx)
	if err != nil {
		return "", err
	}
	review := result.Review{Reviewers: count, Rounds: 1}
	if earlier := j.Stages.Review; earlier != nil {
		review.Rounds, review.Decisions = earlier.Rounds+1, earlier.Decisions
	}
	for i := range count {
		l.Progress.Stage("Review %d of %d, with %s.", i+1, count, l.Pool.For(l.preset.Models.Review).Current().Label())
		var findings []result.Finding
		_, err := l.consult(ctx, "reviewer", l.preset.Models.Review, stage.ReviewPrompt, brief+stage.Focus(i, count), func(message string) (err error) {
			findings, err = stage.ReadFindings(message)
			return err
		})
		if errors.Is(err, errNoVerdict) {
			review.Skipped, review.Reviewers, findings = err.Error()+".", review.Reviewers-1, nil
		} else if err != nil {
			return "", err
		}
		review.Open = append(review.Open, slices.DeleteFunc(findings, func(f result.Finding) bool { return slices.Contains(review.Open, f) })...)
	}
	objection := ""
	if slices.ContainsFunc(review.Open, func(f result.Finding) bool { return f.Blocking }) {
		objection = l.sendBack("The review has blocking findings", "A reviewer, who is a model and may be wrong, found this:\n"+stage.FindingsText(review.Open)+
			"\nFix each blocking finding, or leave it and say why. Then give your closing message again, with what you decided.")
	}
	j.Advance(func(s *journal.Stages) {
		s.Review, s.Reviewed, s.Repairing = &review, l.change.Digest(), objection != ""
	})
	return objection, nil
}

// noteDecision records what the agent has done about the findings with which it was sent back.
func (l *Leg) noteDecision() {
	j := l.Journal
	if !j.Stages.Repairing {
		return
	}
	review := *j.Stages.Review
	review.Decisions = append(slices.Clip(review.Decisions), result.ReviewDecision{Findings: review.Open,
		Changed: j.Stages.Reviewed != l.change.Digest(), Said: result.SafeProse(l.lastWords(j))})
	j.Advance(func(s *journal.Stages) { s.Review, s.Repairing = &review, false })
}

func (l *Leg) reviewBrief(ctx context.Context) (string, error) {
	var diff firstBytes
	if err := l.agent.Patch(ctx, &diff); err != nil {
		return "", err
	}
	stages, parts := l.Journal.Stages, []string{"The request:\n" + l.Journal.Spec.Text}
	if stages.Plan != nil {
		parts = append(parts, "The plan:\n"+stage.PlanText(stages.Plan))
	}
	if l.config.Accept == "" {
		parts = append(parts, "The project has set no check, so its tests may not have run.")
	}
	if stages.Review != nil && len(stages.Review.Open) > 0 {
		parts = append(parts, "An earlier review found this. Report again whatever still holds:\n"+stage.FindingsText(stages.Review.Open))
	}
	parts = append(parts, "The change:\n"+l.redact.Replace(strings.ToValidUTF8(string(diff.kept), "\ufffd")))
	if diff.cut {
		var paths []string
		for _, file := range l.change.files {
			paths = append(paths, file.Path)
		}
		parts = append(parts, fmt.Sprintf("The diff is cut off here. Read the rest in the changed files: %.8000s", strings.Join(paths, ", ")))
	}
	return strings.Join(parts, "\n\n"), nil
}

type firstBytes struct {
	kept []byte
	cut  bool
}

func (f *firstBytes) Write(data []byte) (int, error) {
	room := min(len(data), maxDiffBytes-len(f.kept))
	f.kept, f.cut = append(f.kept, data[:room]...), f.cut || room < len(data)
	return len(data), nil
}
