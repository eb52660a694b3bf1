package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// sections puts what asks for a decision first, and leaves out what is empty.
func (r *Result) sections() []section {
	all := []section{
		outcomeSection(r), refusedSection(r), deliverySection(r), needsSection(r), planSection(r), reviewSection(r), changedSection(r),
		controlsSection(r), effectsSection(r), saidSection(r), claimsSection(r), openQuestionsSection(r), batonSection(r),
		usedSection(r), actionsSection(r), hostsSection(r), notesSection(r),
	}
	if r.Asked {
		all = []section{answerSection(r), deliverySection(r), needsSection(r), claimsSection(r), openQuestionsSection(r),
			controlsSection(r), effectsSection(r), usedSection(r), actionsSection(r), notesSection(r)}
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.blocks) == 0 })
}

func refusedSection(r *Result) section {
	s := section{title: "Refused"}
	if len(r.Refused) == 0 {
		return s
	}
	s.say(append(line{own("No part of this change can be published.")}, r.patchLine()...)...)
	list(&s, r.Refused, func(refusal Refusal) (l line) {
		if refusal.Path != "" {
			l = line{code(refusal.Path), own(": ")}
		}
		return append(l, prose(strings.TrimSuffix(refusal.Cause, ".")+"."), own(" "), strong("Fix:"), own(" "), prose(refusal.Remedy))
	})
	return s
}

func (r *Result) patchLine() line {
	if r.Patch == "" {
		return nil
	}
	return line{own(" The patch is kept in "), code(r.Patch), own(".")}
}

func deliverySection(r *Result) section {
	s, d := section{title: "Not delivered"}, r.delivery()
	if d.Problem == "" {
		return s
	}
	s.say(prose(d.Problem))
	if d.CompareURL != "" {
		s.say(own("The branch "), code(d.Branch), own(" was pushed. "), link("Open the pull request by hand", d.CompareURL))
	} else if len(r.Refused) == 0 && r.Patch != "" {
		s.say(r.patchLine()...)
	}
	return s
}

func changedSection(r *Result) section {
	s := section{title: "Changed"}
	var flagged, others []File
	added, removed := 0, 0
	for _, f := range r.Changed {
		added, removed = added+f.Added, removed+f.Removed
		if len(f.Flags) > 0 {
			flagged = append(flagged, f)
		} else {
			others = append(others, f)
		}
	}
	if len(r.Changed) > 1 {
		summary := fmt.Sprintf("%s, +%d -%d", count(len(r.Changed), "file"), added, removed)
		if len(flagged) > 0 {
			summary += fmt.Sprintf(", %d flagged for a closer look", len(flagged))
		}
		s.say(own(summary + "."))
	}
	list(&s, append(flagged, others...), File.line)
	if len(r.LeftOut) > 0 {
		s.say(own("Left out of the change:"))
	}
	list(&s, r.LeftOut, func(l LeftOut) line { return line{code(l.Path), own(": "), prose(l.Why)} })
	return s
}

func (f File) line() line {
	l := line{code(f.Path)}
	if f.Status == "added" || f.Status == "deleted" {
		l = append(l, own(" "+f.Status))
	}
	if f.Added != 0 || f.Removed != 0 {
		l = append(l, own(fmt.Sprintf(" +%d -%d", f.Added, f.Removed)))
	}
	if len(f.Flags) > 0 {
		l = append(l, own(" ⚑ "), prose(strings.Join(f.Flags, ", ")))
	}
	return l
}

func saidSection(r *Result) section {
	s := section{title: "Agent said (unverified)"}
	s.quote(r.Said, false)
	return s
}

func effectsSection(r *Result) section {
	const most = 10
	s := section{title: "Remote effects"}
	var unknown, known []Effect
	for _, effect := range r.Effects {
		if effect.Unknown {
			unknown = append(unknown, effect)
		} else {
			known = append(known, effect)
		}
	}
	earlier := max(0, len(known)-most)
	list(&s, append(unknown, known[earlier:]...), func(e Effect) line {
		l := line{code(e.ID), own(": "), code(text.Clip(clean(e.Action), 200))}
		if e.Unknown {
			l = append(l, own(" "), strong("(outcome unknown)"))
		}
		return l
	})
	if earlier > 0 {
		s.say(own("And " + count(earlier, "earlier one") + ", listed in the result's JSON."))
	}
	return s
}

// batonSection is for whoever carries on, so finished work has none.
func batonSection(r *Result) section {
	if r.Ended == Clean && r.Outcome == Pass {
		return section{}
	}
	return r.Baton.section()
}

func (b *Baton) section() section {
	s := section{title: "Baton (unverified)"}
	if b == nil {
		return s
	}
	for _, field := range [][2]string{{"Goal", b.Goal}, {"Done", b.Done}, {"Next", b.Next}, {"Dead ends", b.DeadEnds}} {
		if text.Squeeze(clean(field[1])) != "" {
			s.say(own(field[0] + ":"))
			s.quote(field[1], false)
		}
	}
	return s
}

func hostsSection(r *Result) section {
	s := section{title: "Refused hosts"}
	list(&s, r.RefusedHosts, func(h RefusedHost) line {
		l := line{code(h.Host), own(", " + count(h.Count, "time") + ".")}
		if h.Allow != "" {
			l = append(l, own(" To allow it, add to the config: "), code(h.Allow))
		}
		return l
	})
	return s
}

func notesSection(r *Result) section {
	s := section{title: "Notes"}
	list(&s, r.Notes, func(note string) line { return line{prose(note)} })
	return s
}
