package result

import (
	"fmt"
	"slices"
)

func planSection(r *Result) section {
	s, p := section{title: "Plan (proposed by the model)"}, r.Plan
	if p == nil {
		return s
	}
	s.say(own("Goal: "), prose(p.Goal))
	list(&s, p.NonGoals, func(text string) line { return line{own("Not a goal: "), prose(text)} })
	list(&s, p.Constraints, func(text string) line { return line{own("Constraint: "), prose(text)} })
	if len(p.Criteria) == 0 {
		return s
	}
	lead := line{own("The model proposed these criteria and their commands. ")}
	if slices.ContainsFunc(p.Criteria, func(c Criterion) bool { return c.Met != nil }) {
		lead = append(lead, own("Surehand ran them on "), r.checked(), own(". "))
	}
	s.say(append(lead, own("They do not count towards the outcome."))...)
	table := block{rows: [][]line{{{own("Met")}, {own("Criterion")}, {own("Command")}}}}
	for _, c := range p.Criteria[:min(len(p.Criteria), maxItems)] {
		table.rows = append(table.rows, []line{c.verdict(), {prose(c.Text)}, {code(c.Command)}})
	}
	s.blocks = append(s.blocks, table)
	for _, c := range p.Criteria[:min(len(p.Criteria), maxItems)] {
		if c.Output != "" && (c.Met == nil || !*c.Met) {
			s.say(code(c.Command), own(":"))
			s.quote(c.Output, true)
		}
	}
	return s
}

func (c Criterion) verdict() line {
	switch {
	case c.Met == nil:
		return line{own("not run")}
	case *c.Met:
		return line{own("yes")}
	}
	return line{strong("no")}
}

func reviewSection(r *Result) section {
	s, v := section{title: "Review (a model's opinion)"}, r.Review
	if v == nil {
		return s
	}
	if v.Skipped != "" {
		s.say(strong("The review of this change is missing:"), own(" "), prose(v.Skipped))
	}
	if v.Reviewers > 0 {
		s.say(own(fmt.Sprintf("%s with a fresh context, in %s. The last round left %s.", count(v.Reviewers, "read-only reviewer"),
			count(v.Rounds, "round"), count(len(v.Open), "open finding"))))
	}
	list(&s, v.Open, Finding.line)
	for i, decision := range v.Decisions[:min(len(v.Decisions), maxItems)] {
		s.say(own(fmt.Sprintf("Round %d sent the agent back with:", i+1)))
		list(&s, decision.Findings, Finding.line)
		if decision.Changed {
			s.say(own("It changed the code, and said:"))
		} else {
			s.say(own("It "), strong("left the code as it was"), own(", and said:"))
		}
		s.quote(decision.Said, false)
	}
	return s
}

func (f Finding) line() line {
	l := line{own("Minor: ")}
	if f.Blocking {
		l = line{strong("Blocking:"), own(" ")}
	}
	if f.Where != "" {
		l = append(l, code(f.Where), own(" "))
	}
	return append(l, prose(f.Text))
}

// stagesLine is nil under the default preset.
func (r *Result) stagesLine() (l line) {
	if r.Preset != "" && r.Preset != "default" {
		l = line{own("Preset "), code(r.Preset), own(". ")}
	}
	if r.Intake != nil {
		l = append(l, own("Intake rated the task "), prose(r.Intake.Difficulty), own(". "))
	}
	if a := r.Attempts; a != nil && a.Made > 1 {
		l = append(l, own(fmt.Sprintf("This is attempt %d of at most %d; each one before it changed nothing, or did not pass the check.", a.Made, a.Allowed)))
	} else if a != nil {
		l = append(l, own(fmt.Sprintf("This is the first of at most %d attempts.", a.Allowed)))
	}
	return l
}
