package leg

import (
	"context"
	"errors"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/stage"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/result"
)

// intake returns nil if the work may go ahead.
func (l *Leg) intake(ctx context.Context, request string) error {
	j := l.Journal
	if !l.preset.Intake || j.Stages.Briefed {
		return nil
	}
	if j.Stages.Intake == nil {
		l.Progress.Stage("Intake, with %s.", l.Pool.For(l.preset.Models.Intake).Current().Label())
		var verdict *result.Intake
		_, err := l.consult(ctx, "intake", l.preset.Models.Intake, stage.IntakePrompt, request, func(message string) (err error) {
			verdict, err = stage.ReadIntake(message)
			return err
		})
		if err != nil {
			return stageFailed(err)
		}
		j.Advance(func(s *journal.Stages) { s.Intake = verdict })
	}
	// A person who has seen the verdict, and resumes with the same request, has overruled it.
	seen := slices.ContainsFunc(j.Legs, func(leg journal.Leg) bool {
		return leg.Number == j.Stages.RaisedIn && (leg.Ended == result.Paused || leg.Ended == result.Other)
	})
	if j.Stages.Intake.Verdict == "go" || seen {
		return nil
	}
	j.Advance(func(s *journal.Stages) { s.RaisedIn = l.Number })
	return l.raise(j.Stages.Intake)
}

func (l *Leg) raise(verdict *result.Intake) error {
	var needs []result.Need
	for _, question := range verdict.Questions {
		needs = append(needs, result.Need{Kind: "question", Action: question})
	}
	switch verdict.Verdict {
	case "decline":
		return cannot("Intake, which is a model, declined the task: %s If you disagree, resume it.", verdict.Reason)
	case "suggest":
		needs = []result.Need{{Kind: "question", Action: "Shall it do this instead? " + verdict.Suggestion, Why: verdict.Reason}}
	}
	l.Journal.Raise(needs...)
	return agent.ErrWaiting
}

func stageFailed(err error) error {
	if errors.Is(err, errNoVerdict) {
		return cannot("The work was not started, because %v. Try another model, or the preset default.", err)
	}
	return err
}

// rated picks what the preset has for the task's difficulty.
func rated[T any](stages journal.Stages, easy, mid, hard T) T {
	switch {
	case stages.Intake == nil || stages.Intake.Difficulty == "mid":
		return mid
	case stages.Intake.Difficulty == "easy":
		return easy
	}
	return hard
}
