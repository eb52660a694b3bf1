package record

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func taskWith(legs ...Leg) *Record {
	task := &Record{ID: "0123456789", Branch: "work", Base: "base", Legs: legs}
	task.Config.Budget.Legs = 2
	for i := range legs {
		legs[i].Number, legs[i].Base = i+1, "base"
	}
	return task
}

func TestWhereTheNextLegStarts(t *testing.T) {
	pushed := Leg{Ended: result.Paused, Pin: "p", Delivered: true, Commit: "ours"}
	for name, c := range map[string]struct {
		task       *Record
		tip        string
		loss       error
		from       int
		base, says string
	}{
		"from the checkpoint":            {taskWith(pushed), "ours", nil, 1, "base", ""},
		"past a leg that did nothing":    {taskWith(pushed, Leg{Idle: true, From: 1, Parent: "ours"}), "ours", nil, 1, "base", ""},
		"after a loss":                   {taskWith(pushed), "ours", ErrExpired, 0, "ours", "has expired"},
		"after a loss, with no branch":   {taskWith(Leg{Pin: "p"}), "", ErrExpired, 0, "base", "not carried over"},
		"after someone's push":           {taskWith(pushed), "theirs", nil, 0, "theirs", "Someone else has pushed"},
		"after a laptop":                 {taskWith(Leg{Lease: &Lease{}, Commit: "ours"}), "ours", nil, 0, "ours", "on a laptop"},
		"nowhere, if the branch is gone": {taskWith(pushed), "", nil, 0, "", "was deleted"},
	} {
		next, err := c.task.Next(c.tip, c.loss)
		said := next.Remark
		if err != nil {
			said = err.Error()
		}
		if next.From != c.from || next.Base != c.base || !strings.Contains(said, c.says) || (said == "") != (c.says == "") {
			t.Errorf("%s: from %d on %q: %s", name, next.From, next.Base, said)
		}
	}
}

func TestWhatMayFollowALeg(t *testing.T) {
	for name, c := range map[string]struct {
		legs           []Leg
		due, revivable bool
	}{
		"finished":                  {[]Leg{{Ended: result.Clean}}, true, false},
		"no end reported":           {[]Leg{{}}, false, true},
		"crashed":                   {[]Leg{{Ended: result.Crash}}, true, true},
		"crashed too often":         {[]Leg{{Ended: result.Crash}, {Ended: result.Crash, Automatic: true}}, true, false},
		"paused, and going on":      {[]Leg{{Ended: result.Paused, Continues: true}}, false, false},
		"only a check would follow": {[]Leg{{Ended: result.Clean, Continues: true}}, true, false},
		"a limit with no end":       {[]Leg{{Ended: result.Limit}}, true, false},
		"stopped by policy":         {[]Leg{{Ended: result.Crash, PolicyStop: true}}, false, false},
		"on a laptop":               {[]Leg{{Lease: &Lease{}}}, false, false},
	} {
		task := taskWith(c.legs...)
		task.Inbox.Queue = []Ask{{Key: "k"}}
		if due := task.Due() != nil; due != c.due || task.Revivable() != c.revivable {
			t.Errorf("%s: due is %v, and revivable %v", name, due, task.Revivable())
		}
	}
}

func TestWhichNeedAnAnswerIsFor(t *testing.T) {
	for name, c := range map[string]struct {
		effect string
		answer result.Answer
		want   string
	}{
		"the only one that it fits": {"", result.Landed, "0123456789-3"},
		"the one that it names":     {"2", result.Deny, "0123456789-2"},
		"either of two":             {"", result.Approve, "give the whole id"},
		"one of another kind":       {"3", result.Approve, "has not asked for that answer"},
		"one that has its answer":   {"4", result.Approve, "an answer counts once"},
	} {
		task := taskWith(Leg{})
		task.Needs = []result.Need{{ID: task.ID + "-1", Kind: "approval"}, {ID: task.ID + "-2", Kind: "approval"}, {ID: task.ID + "-3", Kind: "unknown"}}
		task.Memory.Decisions = []result.Decision{{ID: task.ID + "-4", Answer: result.Deny}}
		decision, err := task.Decide(c.effect, c.answer, "writer")
		if err != nil && !strings.Contains(err.Error(), c.want+";") && !strings.Contains(err.Error(), c.want+" about") || err == nil && decision.ID != c.want {
			t.Errorf("%s: %+v, %v", name, decision, err)
		}
	}
}
