package delivery

import (
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
	"github.com/surehand-dev/surehand/runner/result"
)

// ownBranch keeps a task's work off a branch that the person has switched to.
type ownBranch struct {
	journal *journal.Journal
	dir     string
	// inPlace means that the agent's commands run in dir, and so can switch it.
	inPlace bool
}

func (d *person) ownBranch() ownBranch {
	return ownBranch{d.Journal, d.Checkout, d.Workspace.Traits().InPlace}
}

// Name is the branch that the task belongs on. It follows the checkout only where the open call has moved that.
func (b ownBranch) Name() string {
	own, now := checkout.Branch(b.journal.Branch), checkout.On(b.dir)
	if own == "" || now.Continues(own, b.dir) || b.inPlace && now.MayComeOf(startedCall(b.journal).Command) {
		return string(now)
	}
	return string(own)
}

// Need fails if the checkout is on another branch.
func (b ownBranch) Need() error {
	own, now := checkout.Branch(b.Name()), checkout.On(b.dir)
	if own == now {
		return nil
	}
	return result.Cannot("The task was working on %s, and the checkout is now on %s. Switch back with `%s`, and resume.", own.Phrase(), now.Phrase(), own.Switch())
}

// startedCall is the call that has been started and has no result. It is empty if there is none.
func startedCall(j *journal.Journal) tools.Invocation {
	open := j.Open()
	if open == nil || !open.Started {
		return tools.Invocation{}
	}
	call, _ := tools.Parse(open.Call) // a declared tool's call does nothing in the checkout
	return call
}
