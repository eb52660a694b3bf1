package leg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/secrets"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxQueryRunes  = 2000
	maxRetainBytes = 32 << 10
)

// withRecalled adds to text what the memory servers hold on a request that the agent has not been given yet.
func (l *Leg) withRecalled(ctx context.Context, s string) (string, error) {
	if l.Journal.Stages.Briefed || len(l.config.MCPServers) == 0 {
		return s, nil
	}
	for _, call := range l.HTTP.MemoryCalls(mcptool.Recall, text.OneLine(l.redact.Replace(l.Journal.Spec.Text), maxQueryRunes)) {
		side := l.Journal.Side("memory", "")
		side.Note(journal.Note{Own: &call})
		if err := l.sideGate(side, l.agent).Next(ctx, gate.Caller{}); err != nil {
			return "", err
		}
		if answer := side.Effects[0].Answer; answer.Failed {
			l.note("Nothing was recalled with %s. %s", call.Name, text.OneLine(answer.Text, 300))
		} else {
			s += "\n\n" + answer.Text
		}
	}
	return s, nil
}

// retain gives each memory server the answer's claims, whose citations have resolved, once.
func (l *Leg) retain(ctx context.Context, g *gate.Gate) error {
	j := l.Journal
	if len(l.result.Claims) == 0 || l.veto() != nil {
		return nil
	}
	text, leftOut := l.retainable()
	for _, call := range l.HTTP.MemoryCalls(mcptool.Retain, text) {
		// An answer that had to be given anew, because its conversation was lost, has other words for the same claims.
		inherited := slices.ContainsFunc(j.Inherited.Effects, func(e result.Effect) bool { return strings.HasPrefix(e.Action, call.Name+" ") })
		if leftOut > 0 {
			l.note("Only the first %d KiB of the claims go to a memory server. Left out: %d.", maxRetainBytes>>10, leftOut)
		}
		if text == "" || inherited || slices.Contains(j.Stages.Retained, call.Name) {
			continue
		}
		j.Advance(func(s *journal.Stages) { s.Retained = append(slices.Clone(s.Retained), call.Name) })
		j.Note(journal.Note{Own: &call})
		if err := l.settleOwn(ctx, g, call); err != nil {
			return err
		}
	}
	return nil
}

// retainable has a line for each claim, which names its source wherever it is recalled.
func (l *Leg) retainable() (text string, leftOut int) {
	commit := "with uncommitted changes"
	if l.result.Commit != "" {
		commit = "at commit " + l.result.Commit
	}
	for i, claim := range l.result.Claims {
		line := fmt.Sprintf("%s [cites %s %s; Surehand task %s]\n", secrets.Redact(claim.Text), strings.Join(claim.Citations, ", "), commit, l.Journal.Task)
		if len(text)+len(line) > maxRetainBytes {
			return text, len(l.result.Claims) - i
		}
		text += line
	}
	return text, 0
}

// resumeRetain settles what an earlier leg left open. If that stops this leg too, the report still has the answer.
func (l *Leg) resumeRetain(ctx context.Context, g *gate.Gate) error {
	if !l.Journal.OwnCall {
		return nil
	}
	if err := l.settleOwn(ctx, g, l.Journal.Unanswered[0]); err != nil {
		return cmp.Or(l.resolveClaims(ctx), err)
	}
	return nil
}

func (l *Leg) settleOwn(ctx context.Context, g *gate.Gate, call model.Call) error {
	if err := g.Next(ctx, gate.Caller{}); errors.Is(err, gate.ErrWaiting) {
		return agent.ErrWaiting
	} else if err != nil {
		return err
	}
	if answer := l.Journal.Effects[len(l.Journal.Effects)-1].Answer; answer.Failed {
		l.note("The claims were not retained with %s. %s", call.Name, text.OneLine(answer.Text, 300))
	}
	return nil
}
