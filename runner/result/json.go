package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
	"github.com/surehand-dev/surehand/runner/text"
)

// JSON returns the result as one line with no line ending. Secrets are redacted in Said, the checks' output,
// needs, effects, claims and the stages' texts. An effect's action is cut to 2,000 bytes.
func (r *Result) JSON() []byte {
	out := *r
	out.Schema = cmp.Or(r.Schema, Schema)
	out.Said = secrets.Redact(r.Said)
	out.Baseline, out.Check = r.Baseline.forJSON(), r.Check.forJSON()
	out.Changed, out.NeedsYou = listed(r.Changed), listed(r.NeedsYou)
	for i, need := range out.NeedsYou {
		out.NeedsYou[i].Action, out.NeedsYou[i].Why = secrets.Redact(need.Action), secrets.Redact(need.Why)
	}
	out.Effects = listed(r.Effects)
	for i, effect := range out.Effects {
		// Marshal would turn each stray byte into three, past the limit.
		out.Effects[i].Action = text.Clip(secrets.Redact(strings.ToValidUTF8(effect.Action, "\ufffd")), maxEffectActionBytes)
	}
	out.redactStages()
	out.Used.Seconds = finite(r.Used.Seconds)
	if !r.Used.priced() {
		out.Used.CostUSD = nil
	}
	// Marshal can fail only on a number that is not finite, and none is left.
	data, _ := json.Marshal(out)
	// The Actions runner obeys ##[ anywhere in a line of the log.
	return bytes.ReplaceAll(data, []byte("##["), []byte(`#\u0023[`))
}

// listed returns a copy that is never nil.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func finite(n float64) float64 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func (u Used) priced() bool {
	return u.CostUSD != nil && finite(*u.CostUSD) == *u.CostUSD && (*u.CostUSD > 0 || u.PricedRequests > 0)
}

func (c *Check) forJSON() *Check {
	if c == nil {
		return nil
	}
	out := *c
	out.Output, out.Seconds = secrets.Redact(c.Output), finite(c.Seconds)
	return &out
}

// each returns a changed copy, which is never nil.
func each[T any](items []T, change func(T) T) []T {
	out := listed(items)
	for i := range out {
		out[i] = change(out[i])
	}
	return out
}

// redactStages replaces what r points to, and does not write through.
func (r *Result) redactStages() {
	hide := secrets.Redact
	finding := func(f Finding) Finding {
		f.Text, f.Where = hide(f.Text), hide(f.Where)
		return f
	}
	r.Reason, r.OpenQuestions = hide(r.Reason), each(r.OpenQuestions, hide) // a refusal's reason is a model's words
	r.Claims = each(r.Claims, func(c Claim) Claim { return Claim{Text: hide(c.Text), Citations: each(c.Citations, hide)} })
	r.Controls = each(r.Controls, func(e ControlEvent) ControlEvent {
		e.Detail = hide(e.Detail)
		return e
	})
	if r.Intake != nil {
		i := *r.Intake
		i.Reason, i.Suggestion, i.Questions = hide(i.Reason), hide(i.Suggestion), each(i.Questions, hide)
		r.Intake = &i
	}
	if r.Plan != nil {
		p := *r.Plan
		p.Goal, p.NonGoals, p.Constraints, p.Lessons = hide(p.Goal), each(p.NonGoals, hide), each(p.Constraints, hide), each(p.Lessons, hide)
		p.Criteria = each(p.Criteria, func(c Criterion) Criterion {
			c.Text, c.Command, c.Output = hide(c.Text), hide(c.Command), hide(c.Output)
			return c
		})
		r.Plan = &p
	}
	if r.Review != nil {
		v := *r.Review
		v.Skipped, v.Open = hide(v.Skipped), each(v.Open, finding)
		v.Decisions = each(v.Decisions, func(d ReviewDecision) ReviewDecision {
			d.Findings, d.Said = each(d.Findings, finding), hide(d.Said)
			return d
		})
		r.Review = &v
	}
}
