package result

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/text"
)

// ControlEvent is something that a control did for the standing request.
type ControlEvent struct {
	Control string `json:"control" class:"claimed"`
	// Did is blocked, asked, put_back, objected, sent_back, passed, told, gave_up, failed or broke.
	Did   string `json:"did" class:"claimed"`
	Times int    `json:"times" class:"claimed"`
	// Detail is about the latest time.
	Detail string `json:"detail,omitempty" class:"claimed"`
}

const maxControlDetailBytes = 400

var controlDeeds = map[string]string{"blocked": "blocked a call", "asked": "asked a person", "put_back": "put files back",
	"objected": "objected", "sent_back": "sent the agent back", "passed": "passed", "told": "gave the agent its context",
	"gave_up": "gave up", "failed": "failed the task", "broke": "broke"}

func controlsSection(r *Result) section {
	s := section{title: "Controls"}
	list(&s, r.Controls, ControlEvent.line)
	return s
}

// line takes only known words for our own, since the event comes from the job that ran the agent.
func (e ControlEvent) line() line {
	deed := own("acted")
	switch words := controlDeeds[e.Did]; {
	case e.Did == "gave_up" || e.Did == "failed" || e.Did == "broke":
		deed = strong(words)
	case words != "":
		deed = own(words)
	}
	l := line{code(text.Clip(e.Control, 100)), own(" "), deed}
	if e.Times > 1 {
		l = append(l, own(fmt.Sprintf(" %d times", e.Times)))
	}
	if e.Detail == "" {
		return append(l, own("."))
	}
	if e.Times > 1 {
		l = append(l, own(", the last"))
	}
	return append(l, own(": "), prose(text.Clip(e.Detail, maxControlDetailBytes)))
}
