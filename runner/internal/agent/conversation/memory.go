package conversation

import (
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

// WithRecalled adds to s what the memory servers know of a request that the agent has not been given yet.
func (r *Runner) WithRecalled(ctx context.Context, s string) (string, error) {
	if r.Journal.Stages.Briefed || len(r.Config.MCPServers) == 0 {
		return s, nil
	}
	for _, call := range r.HTTP.MemoryCalls(mcptool.Recall, text.OneLine(r.Redact.Replace(r.Journal.Spec.Text), maxQueryRunes)) {
		side := r.Journal.Side("memory", "")
		side.Note(journal.Note{Own: &call})
		if err := r.SideGate(side, r.Sandbox()).Next(ctx, gate.Caller{}); err != nil {
			return "", err
		}
		if answer := side.Effects[0].Answer; answer.Failed {
			r.Note("Nothing was recalled with %s. %s", call.Name, r.Progress.Quote(text.OneLine(answer.Text, 300)))
		} else {
			s += "\n\n" + answer.Text
		}
	}
	return s, nil
}

// retain gives each memory server the answer's claims, whose citations have resolved, once.
func (q question) retain(ctx context.Context, g *gate.Gate) error {
	j := q.Journal
	if len(q.Result.Claims) == 0 || q.Controls.Veto() != nil {
		return nil
	}
	text, leftOut := q.retainable()
	for _, call := range q.HTTP.MemoryCalls(mcptool.Retain, text) {
		// An answer that had to be given anew, because its conversation was lost, has other words for the same claims.
		// A stored effect names its tool only at the start of its Action.
		inherited := slices.ContainsFunc(j.Inherited.Effects, func(e result.Effect) bool { return strings.HasPrefix(e.Action, call.Name+" ") })
		if leftOut > 0 {
			q.Note("Only the first %d KiB of the claims go to a memory server. Left out: %d.", maxRetainBytes>>10, leftOut)
		}
		if text == "" || inherited || slices.Contains(j.Stages.Retained, call.Name) {
			continue
		}
		j.Advance(func(s *journal.Stages) { s.Retained = append(slices.Clone(s.Retained), call.Name) })
		j.Note(journal.Note{Own: &call})
		if err := q.settleOwn(ctx, g, call); err != nil {
			return err
		}
	}
	return nil
}

// retainable has a line for each claim, which names its source wherever it is recalled.
func (q question) retainable() (text string, leftOut int) {
	commit := "with uncommitted changes"
	if q.Result.Commit != "" {
		commit = "at commit " + q.Result.Commit
	}
	for i, claim := range q.Result.Claims {
		line := fmt.Sprintf("%s [cites %s %s; Surehand task %s]\n", secrets.Redact(claim.Text), strings.Join(claim.Citations, ", "), commit, q.Journal.Task)
		if len(text)+len(line) > maxRetainBytes {
			return text, len(q.Result.Claims) - i
		}
		text += line
	}
	return text, 0
}

func (q question) settleOwn(ctx context.Context, g *gate.Gate, call model.Call) error {
	if err := g.Next(ctx, gate.Caller{}); errors.Is(err, gate.ErrWaiting) {
		return agent.ErrWaiting
	} else if err != nil {
		return err
	}
	if answer := q.Journal.Effects[len(q.Journal.Effects)-1].Answer; answer.Failed {
		q.Note("The claims were not retained with %s. %s", call.Name, q.Progress.Quote(text.OneLine(answer.Text, 300)))
	}
	return nil
}
