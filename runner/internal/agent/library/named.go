package library

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/task"
)

// naming takes Markdown's emphasis and quotes around the name. Its second group shows that the word is a path.
var naming = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\w/.-])playbook\**:[ \t*"'` + "`" + `]*([a-z0-9][\w-]*)([./]\w)?`)
})

// Mention is a playbook's name in a task.
type Mention struct {
	Name string
	// Latest means that no follow-up or answer has come since.
	Latest bool
}

// Named lists the playbooks that a task names in a trusted person's own words, each once.
func Named(brief task.Brief) (mentions []Mention) {
	if !strings.Contains(strings.ToLower(brief.Text), "playbook") {
		return nil
	}
	turns := slices.DeleteFunc(brief.Turns(), func(turn task.Turn) bool { return !turn.Trusted() })
	for i, turn := range turns {
		for _, match := range naming().FindAllStringSubmatch(unquoted(turn.Text), -1) {
			if match[2] != "" {
				continue
			}
			m := Mention{Name: canonical(match[1]), Latest: i == len(turns)-1}
			if at := slices.IndexFunc(mentions, func(other Mention) bool { return other.Name == m.Name }); at >= 0 {
				mentions[at] = m
			} else {
				mentions = append(mentions, m)
			}
		}
	}
	return mentions
}

// unquoted drops what a person has quoted of someone else's words: in Markdown, or pasted with its marks as data.
func unquoted(words string) string {
	var own strings.Builder
	end := ""
	for line := range strings.Lines(words) {
		rest, marked := strings.CutPrefix(line, "[begin data ")
		switch {
		case end != "":
			if strings.HasPrefix(line, end) {
				end = ""
			}
		case marked:
			tag, _, _ := strings.Cut(rest, ":")
			end = "[end data " + tag + "]"
		case !strings.HasPrefix(strings.TrimLeft(line, " "), ">"):
			own.WriteString(line)
		}
	}
	return own.String()
}
