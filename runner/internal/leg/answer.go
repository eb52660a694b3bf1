package leg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/cite"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
)

// answer is the whole leg for a question. It runs none of the repository's code: no setup, no check and no shell.
func (l *Leg) answer(ctx context.Context) (err error) {
	j := l.Journal
	if err := l.startAgentSandbox(ctx); err != nil {
		return cannot("The sandbox could not start: %v", err)
	}
	if l.beginning, err = l.agent.Begin(ctx); err != nil {
		return err
	}
	system, offered := agent.AnswerPrompt, append(slices.Clone(tools.ReadOnly), tools.Split)
	if j.Spec.Subagent != "" {
		if system, err = l.subagentPrompt(ctx, j.Spec.Subagent); err != nil {
			return err
		}
		offered = tools.ReadOnly
	}
	if len(j.Messages) == 0 {
		question, err := l.withRecalled(ctx, j.Spec.Text)
		if err != nil {
			return err
		}
		j.Note(journal.Note{System: agent.WithInstructions(system, l.beginning)})
		j.Tell(question)
	}
	g := l.agentGate(offered...)
	loop := l.loop(j, g, l.stay(l.workPool()), tools.Named(offered...))
	loop.Delegate = l.split
	loop.Relayed, loop.Objection = false, func(context.Context) (string, error) { return "", nil }
	if err := l.resumeRetain(ctx, g); err != nil {
		return err
	}
	if err := loop.Run(ctx); err != nil {
		return err
	}
	if err := l.resolveClaims(ctx); err != nil {
		return err
	}
	return l.retain(ctx, g)
}

// split answers each part in a fork of the conversation, one after another, so that each finds the prefix cached.
func (l *Leg) split(ctx context.Context, call tools.Invocation) (string, error) {
	var answers []string
	for i, part := range call.Questions {
		l.Progress.Stage("Part %d of %d: %s", i+1, len(call.Questions), part)
		side := l.Journal.Fork("subtask", "Others take the other parts. Answer only this one, with citations, and do not split it: "+part)
		said, err := l.runSide(ctx, side, l.workPool(), tools.Named(append(slices.Clone(tools.ReadOnly), tools.Split)...), nil)
		if said, err = sideAnswer(said, err); err != nil {
			return "", err
		}
		answers = append(answers, fmt.Sprintf("Part %d: %s\n%s", i+1, part, said))
	}
	return strings.Join(answers, "\n\n"), nil
}

func (l *Leg) resolveClaims(ctx context.Context) (err error) {
	counted := map[string]int{}
	lines := func(path string) int {
		if _, known := counted[path]; !known {
			n, failed := l.agent.Lines(ctx, path)
			counted[path], err = n, cmp.Or(err, failed)
		}
		return counted[path]
	}
	answer := l.result
	answer.Said = l.lastWords(l.Journal)
	answer.Claims = cite.Claims(answer.Said, l.placeOf(l.agent).Dir, func(path string) bool { return lines(path) >= 0 })
	if answer.ResolveClaims(lines); err != nil {
		return err
	}
	l.result = answer
	if origin := l.origin(); origin.Base == origin.Head {
		l.result.Commit = origin.Head
	}
	return nil
}
