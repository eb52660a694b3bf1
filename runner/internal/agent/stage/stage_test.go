package stage

import (
	"context"
	"errors"
	"strings"
	"testing"
)

// scripted logs its name each time that it acts.
type scripted struct {
	*base
	name, objection string
	wants, fails    bool
	err             error
	log             *strings.Builder
}

func (s scripted) open(context.Context) error { s.log.WriteString(s.name); return s.err }
func (s scripted) advice() string             { return s.name }
func (s scripted) finished() bool             { s.log.WriteString(strings.ToUpper(s.name)); return s.wants }

func (s scripted) judge(context.Context) (bool, string, error) {
	s.log.WriteString(s.name)
	return !s.fails, s.objection, s.err
}

// around puts a stage between two that let everything pass.
func around(middle scripted) (List, *strings.Builder) {
	log := &strings.Builder{}
	middle.name, middle.log = "b", log
	return List{&base{}, []Stage{scripted{name: "a", log: log}, middle, scripted{name: "c", log: log}}}, log
}

func TestWorkIsJudgedInOrderUntilItFails(t *testing.T) {
	for name, c := range map[string]struct {
		middle scripted
		calls  string
	}{
		"no stage wants it":        {scripted{}, "ABC"},
		"one stage wants it":       {scripted{wants: true}, "ABCabc"},
		"an objection":             {scripted{wants: true, fails: true, objection: "again"}, "ABCab"},
		"a failure with no repair": {scripted{wants: true, fails: true}, "ABCab"},
		"an error":                 {scripted{wants: true, err: ErrNextAttempt}, "ABCab"},
	} {
		list, log := around(c.middle)
		objection, err := list.Judge(t.Context())
		if log.String() != c.calls || objection != c.middle.objection || !errors.Is(err, c.middle.err) {
			t.Errorf("%s: the calls were %s, and gave %q, %v", name, log, objection, err)
		}
	}
}

func TestAStageCanStopTheWorkFromStarting(t *testing.T) {
	stop := errors.New("declined")
	list, log := around(scripted{err: stop})
	if err := list.Open(t.Context(), ""); !errors.Is(err, stop) || log.String() != "ab" {
		t.Errorf("the calls were %s, and gave %v", log, err)
	}
}

func TestAdviceFollowsThePlaybooksInOrder(t *testing.T) {
	list, _ := around(scripted{})
	if err := list.Open(t.Context(), "playbook "); err != nil || list.Advice() != "playbook abc" {
		t.Errorf("got %q, %v", list.Advice(), err)
	}
}
