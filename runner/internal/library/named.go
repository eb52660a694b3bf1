package library

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// naming takes Markdown's emphasis and quotes around the name. Its second group shows that the word is a path.
var naming = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\w/.-])playbook\**:[ \t*"'` + "`" + `]*([a-z0-9][\w-]*)([./]\w)?`)
})

// Named lists the playbooks that a task names in its author's own words, each once.
func Named(task string) (names []string) {
	if !strings.Contains(strings.ToLower(task), "playbook") {
		return nil
	}
	for _, match := range naming().FindAllStringSubmatch(ownWords(task), -1) {
		if name := canonical(match[1]); match[2] == "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// ownWords drops what workflows has marked as others' text, intake's questions, and the lines that quote a review
// thread's or a conflict's path. A mark ends only at its own tag, which is a hash that the text within cannot hold.
func ownWords(task string) string {
	var own strings.Builder
	end, merging, asking := "", false, false
	for line := range strings.Lines(task) {
		rest, begins := strings.CutPrefix(line, "[begin data ")
		answers := strings.HasPrefix(line, "A maintainer answers: ") || strings.HasPrefix(line, "The person who made the request says: ")
		asking = end == "" && !answers && (asking || strings.HasPrefix(line, "You asked: "))
		switch {
		case asking:
		case end != "":
			if strings.HasPrefix(line, end) {
				end = ""
			}
		case begins:
			tag, _, _ := strings.Cut(rest, ":")
			end = "[end data " + tag + "]"
		case strings.HasPrefix(line, "Thread ") && strings.Contains(line, `, on "`), merging && strings.HasPrefix(line, `- "`):
		default:
			merging = strings.HasPrefix(line, "The base branch is merged")
			own.WriteString(line)
		}
	}
	return own.String()
}
