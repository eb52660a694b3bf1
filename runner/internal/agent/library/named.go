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

// Mention is a playbook's name in a task.
type Mention struct {
	Name string
	// Latest means that no follow-up or answer has come since.
	Latest bool
}

// Named lists the playbooks that a task names in its author's own words, each once.
func Named(task string) (mentions []Mention) {
	if !strings.Contains(strings.ToLower(task), "playbook") {
		return nil
	}
	turns := ownWords(task)
	for i, words := range turns {
		for _, match := range naming().FindAllStringSubmatch(words, -1) {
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
