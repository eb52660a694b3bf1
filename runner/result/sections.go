package result

import (
	"fmt"
	"slices"
	"strings"
)

// sections puts what asks for a decision first, and leaves out what is empty.
func (r *Result) sections() []section {
	all := []section{
		r.outcomeSection(), r.refusedSection(), r.deliverySection(), r.needsSection(), r.changedSection(), r.saidSection(),
		r.usedSection(), r.actionsSection(), r.hostsSection(), r.notesSection(),
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.blocks) == 0 })
}

func (r *Result) refusedSection() section {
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

func (r *Result) deliverySection() section {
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

func (r *Result) needsSection() section {
	s, program := section{title: "Needs you"}, "surehand "
	if r.Delivery != nil && len(r.NeedsYou) > 0 {
		program = ""
		s.say(own("To answer, run the workflow from the Actions tab with the command as its task."))
	}
	list(&s, r.NeedsYou, func(need Need) line {
		var about line
		if need.Action != "" {
			about = line{own(" "), code(need.Action)}
		}
		if need.Why != "" {
			about = append(about, own(" ("), prose(need.Why), own(")"))
		}
		id := shellWord(need.ID)
		switch need.Kind {
		case "approval":
			return slices.Concat(line{strong("Approval:")}, about,
				line{own(". Allow it with "), code(program + "approve " + id), own(", or refuse with "), code(program + "deny " + id)})
		case "unknown":
			return slices.Concat(line{strong("Did this take effect?")}, about, line{
				own(". If it did: "), code(program + "resolve " + id + " --landed"),
				own(". To run it again: "), code(program + "resolve " + id + " --retry"),
			})
		}
		return line{strong("Question:"), own(" "), prose(need.Action + " " + need.Why)}
	})
	return s
}

// shellWord keeps an id one word in a command that people paste.
func shellWord(id string) string {
	special := func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:/-", r)
	}
	if id != "" && !strings.ContainsFunc(id, special) {
		return id
	}
	return "'" + strings.ReplaceAll(id, "'", `'\''`) + "'"
}

func (r *Result) changedSection() section {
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

func (r *Result) saidSection() section {
	s := section{title: "Agent said (unverified)"}
	s.quote(r.Said, false)
	list(&s, r.Claims, func(claim Claim) line {
		if len(claim.Citations) == 0 {
			return line{own("Claim: "), prose(claim.Text)}
		}
		return line{own("Claim: "), prose(claim.Text), own(" "), code(strings.Join(claim.Citations, ", "))}
	})
	if len(r.OpenQuestions) > 0 {
		s.say(own("Open questions:"))
	}
	list(&s, r.OpenQuestions, func(question string) line { return line{prose(question)} })
	return s
}

func (r *Result) hostsSection() section {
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

func (r *Result) notesSection() section {
	s := section{title: "Notes"}
	list(&s, r.Notes, func(note string) line { return line{prose(note)} })
	return s
}
