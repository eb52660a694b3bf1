package record

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestALostCheckCostsNothingAndIsRunAgain(t *testing.T) {
	task := &Record{Config: config.Config{}.WithDefaults(), Legs: []Leg{
		{Number: 1, Ended: result.Clean, Pin: "pin", Delivered: true, Rebased: true},
		{Number: 2, Ended: result.Killed, Checks: 1},
	}}
	next := Leg{Base: "base", Parent: "tip", From: 2}
	if task.OnlyCheck(&next); next.Checks != 1 || next.Base != "tip" || next.From != 0 {
		t.Errorf("the next leg is %+v", next)
	}
	if remark := task.Forfeit(task.Leg()); remark != "" {
		t.Error(remark)
	}
}
