package library

import (
	"regexp"
	"strings"
	"sync"
)

// This file knows the words that workflows and `surehand resume` put around a task's text.
// The tests in action/library_test.go fail if workflows' wording drifts from them.

const (
	turnLead = `A maintainer now asks:|A maintainer answers: |The person who made the request says: `
	// frame is what every task of a kind holds, whatever it is about.
	frame = turnLead + `|You asked: |The task began with these words:|This earlier request was not finished:` +
		`|The request before this one was turned down\. Do only what is asked now\.` +
		`|That is a maintainer's request on issue \d+\.|You are working on the branch of pull request \d+\.` +
		`|Marked text was written by others.*|Deal with those that the request covers.*|\[(?:begin|end) data .*|\[shortened: .*`
)

var (
	turnStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + turnLead + `)`) })
	framing   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(frame) })
)

// Unframed returns what a task is about: its text, without Surehand's own sentences.
func Unframed(task string) string { return framing().ReplaceAllString(task, " ") }

// ownWords returns the request, and then each follow-up or answer. It drops what workflows has marked as others' text,
// intake's questions, Markdown's quotes, and the lines that give a review thread's or a conflict's path. A mark ends
// only at its own tag, which is a hash that the text within cannot hold.
func ownWords(task string) (turns []string) {
	var own strings.Builder
	end, merging, asking := "", false, false
	for line := range strings.Lines(task) {
		rest, begins := strings.CutPrefix(line, "[begin data ")
		switch {
		case end != "":
			if strings.HasPrefix(line, end) {
				end = ""
			}
		case begins:
			tag, _, _ := strings.Cut(rest, ":")
			end = "[end data " + tag + "]"
		case turnStart().MatchString(line):
			turns, asking = append(turns, own.String()), false
			own.Reset()
			own.WriteString(line)
		case asking || strings.HasPrefix(line, "You asked: "):
			asking = true
		case strings.HasPrefix(strings.TrimLeft(line, " "), ">"):
		case strings.HasPrefix(line, "Thread ") && strings.Contains(line, `, on "`), merging && strings.HasPrefix(line, `- "`):
		default:
			merging = strings.HasPrefix(line, "The base branch is merged")
			own.WriteString(line)
		}
	}
	return append(turns, own.String())
}
