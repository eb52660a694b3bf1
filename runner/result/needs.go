package result

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
	"github.com/surehand-dev/surehand/runner/text"
)

// command words one of Surehand's commands: for a shell locally, and on GitHub as a comment or the workflow's task.
func (r *Result) command(verb, id, flag string) span {
	text := strings.TrimSpace(verb + " " + shellWord(id) + " " + flag)
	if r.Delivery == nil {
		text = "surehand " + text
	}
	command := code(text)
	if trigger := r.trigger(); trigger != "" {
		command.trigger = trigger + " "
	}
	return command
}

func (r *Result) trigger() string { return text.Squeeze(clean(r.delivery().Trigger)) }

func needsSection(r *Result) section {
	s := section{title: "Needs you"}
	if len(r.NeedsYou) == 0 {
		return s
	}
	if !slices.ContainsFunc(r.NeedsYou, func(need Need) bool { return need.Kind != NeedsAnswer }) {
		return questionsSection(r)
	}
	if r.trigger() != "" {
		s.say(own("To answer, copy the command into a comment."))
	} else if r.Delivery != nil {
		s.say(own("To answer, run the workflow from the Actions tab with the command as its task."))
	}
	short, long := partition(r.NeedsYou, Need.fitsInLine)
	list(&s, short, r.needLine)
	for _, need := range long[:min(len(long), maxItems)] {
		s.say(r.needLine(need)...)
		s.blocks = append(s.blocks, block{excerpt: visible(need.Action), form: actionForm})
	}
	s.sayIf(len(long) > maxItems, own(fmt.Sprintf("And %d more.", len(long)-maxItems)))
	s.sayIf(r.Delivery == nil, own("Once you have answered, "), r.command("resume", r.Task, ""), own(" carries on."))
	return s
}

func questionsSection(r *Result) section {
	s := section{title: "Needs you"}
	list(&s, r.NeedsYou, r.needLine)
	how := line{own("To answer, run "), r.command("resume", r.Task, `--answer "YOUR ANSWER"`)}
	if r.trigger() != "" {
		how = line{own("To answer, comment "), r.command("answer", r.Task, "YOUR ANSWER")}
	} else if r.Delivery != nil {
		how = line{own("To answer, run the workflow from the Actions tab with the task "), r.command("answer", r.Task, "YOUR ANSWER")}
	}
	s.say(append(how, own(". To go ahead with the request as it is: "), r.command("resume", r.Task, ""))...)
	return s
}

// fitsInLine reports whether a code span shows the action as it is, however short the report must be.
func (n Need) fitsInLine() bool {
	return (n.Kind != NeedsApproval && n.Kind != NeedsOutcome) || (len(n.Action) <= leastRoom && n.Action == text.Squeeze(clean(n.Action)))
}

func (r *Result) needLine(need Need) line {
	var about line
	if !need.fitsInLine() {
		// The size tells the reader of a block that scrolls sideways that there is more to see.
		text := visible(need.Action)
		about = line{own(fmt.Sprintf(" The action below, of %s and %s", count(1+strings.Count(text, "\n"), "line"), count(len(text), "byte")))}
	} else if need.Action != "" {
		about = line{own(" "), code(need.Action)}
	}
	if need.Why != "" {
		about = append(about, own(" ("), prose(need.Why), own(")"))
	}
	switch need.Kind {
	case NeedsApproval:
		return slices.Concat(line{strong("Approval:")}, about,
			line{own(". Allow it with "), r.command("approve", need.ID, ""), own(", or refuse with "), r.command("deny", need.ID, "")})
	case NeedsOutcome:
		return slices.Concat(line{strong("Did this take effect?")}, about, line{
			own(". If it did: "), r.command("resolve", need.ID, "--landed"), own(". To run it again: "), r.command("resolve", need.ID, "--retry"),
		})
	}
	return line{strong("Question:"), own(" "), prose(need.Action + " " + need.Why)}
}

// visible names each character that clean would drop or swap. To a shell, a carriage return is no line ending.
func visible(action string) string {
	var out strings.Builder
	for _, r := range secrets.Redact(action) {
		if r == '\n' || r == '\t' || (unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}

// cutWarning stands under an action of which only the start has room.
func cutWarning(action string, room int) line {
	return line{
		strong("This is not the whole action:"),
		own(" about " + count(len(action)-room, "more byte") + " belong to it. Read it in the result's JSON before you answer."),
	}
}

// shellWord keeps an id one word in a command that people paste.
func shellWord(id string) string {
	special := func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:/-", r)
	}
	if id != "" && !strings.ContainsFunc(id, special) {
		return id
	}
	return text.ShellWord(id)
}
