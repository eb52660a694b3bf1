package command

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// worded matches the commands that go on in a person's own words, and leadingID the id with which those may begin.
var (
	worded = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)^\x60?(?:/?surehand\s+)?(ask|answer)\x60?(?::\s*|[,.?!]*(?:\s+|$))(?:\p{Pd}\s+)?(.*)$`)
	})
	leadingID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)^\x60?([0-9a-f]{4,10})(?:\p{Pd}[0-9]{1,10})?\x60?[:,.]?(?:\s+(.*))?$`)
	})
)

// parseWorded reads ask, and answer with an id. Without one, only the task's record can tell an answer from a task.
func parseWorded(text string, inThread bool) (*Command, error) {
	match := worded().FindStringSubmatch(strings.TrimSpace(withPlainSpaces(text)))
	if match == nil {
		return nil, nil
	}
	command := &Command{Verb: Verb(strings.ToLower(match[1])), More: match[2]}
	if command.Verb == Ask {
		if command.More == "" {
			return nil, errors.New("that looks like the command ask, but no question follows; type ask and your question")
		}
		return command, nil
	}
	// In a thread, "answer 8080 or so" has no id.
	if id := leadingID().FindStringSubmatch(command.More); id != nil && (len(id[1]) == IDLength || !inThread && !isWord(id[1])) {
		command.Task, command.More = strings.ToLower(id[1]), id[2]
	}
	switch {
	case command.More == "" || strings.TrimRight(command.More, "`") == "YOUR ANSWER":
		return nil, errors.New("that looks like the command answer, but the answer is missing; type it in your own words, at the end")
	case command.Task == "":
		return nil, nil
	}
	return command, nil
}

// AsReply returns the answer in a comment's words, which may begin with "answer".
func AsReply(words string) string {
	if match := worded().FindStringSubmatch(words); match != nil && strings.EqualFold(match[1], string(Reply)) {
		return match[2]
	}
	return words
}
