package result

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

// maxStageItems is above what any list of a stage can hold.
const maxStageItems = 1000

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

func (r *Result) validateStages() error {
	err := cmp.Or(oneOf("preset", r.Preset, "", "cheap", "default", "thorough", "strict"), checkHash("commit", r.Commit),
		notTooMany("controls", len(r.Controls)))
	if i := r.Intake; i != nil {
		err = cmp.Or(err, oneOf("verdict", i.Verdict, "go", "questions", "suggest", "decline"),
			oneOf("difficulty", i.Difficulty, "easy", "mid", "hard"), notTooMany("intake", len(i.Questions)))
	}
	if p := r.Plan; p != nil {
		err = cmp.Or(err, oneOf("risk", p.Risk, "low", "medium", "high"), notNegative("the plan", p.Steps), checkHash("the plan's tree", p.Tree),
			notTooMany("the plan", len(p.NonGoals), len(p.Constraints), len(p.Criteria), len(p.Lessons)))
	}
	if a := r.Attempts; a != nil && (a.Made < 1 || a.Made > a.Allowed) {
		err = cmp.Or(err, fmt.Errorf("there is no attempt %d of %d", a.Made, a.Allowed))
	}
	if v := r.Review; v != nil {
		err = cmp.Or(err, notNegative("the review", v.Reviewers, v.Rounds), notTooMany("the review", len(v.Open), len(v.Decisions)))
		for _, decision := range v.Decisions {
			err = cmp.Or(err, notTooMany("the review", len(decision.Findings)))
		}
	}
	return err
}

func checkHash(name, hash string) error {
	if hash != "" && (len(hash) != 40 && len(hash) != 64 || strings.Trim(hash, "0123456789abcdef") != "") {
		return errors.New(name + " is not a git hash")
	}
	return nil
}

func notTooMany(name string, lengths ...int) error {
	for _, length := range lengths {
		if length > maxStageItems {
			return fmt.Errorf("%s has a list of more than %d items", name, maxStageItems)
		}
	}
	return nil
}
