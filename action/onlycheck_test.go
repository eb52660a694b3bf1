//go:build ci

package action_test

import (
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
	"github.com/surehand-dev/surehand/runner/result"
)

const ciFile = ".github/workflows/ci.yml"

// unasked plays a run in which no model may be asked.
func (d *desk) unasked(play func() played, want result.Outcome) played {
	d.t.Helper()
	asked := len(d.model.Requests())
	run := play()
	if run.result == nil || run.result.Outcome != want || len(d.model.Requests()) != asked {
		d.t.Fatalf("after %d requests, the result is %+v", len(d.model.Requests())-asked, run.result)
	}
	if _, more := d.NextDispatch(); more {
		d.t.Fatal("a further leg was dispatched")
	}
	return run
}

// movedDesk has a finished leg, during which main got a new workflow file and theirs.txt.
func movedDesk(t *testing.T, settings string) (*desk, played) {
	d := newDesk(t, settings)
	d.push("main", files{ciFile: "on: push\n"})
	d.ahead("publish", func(*simulation.Job) { d.push("main", files{ciFile: "on: fork\n", "theirs.txt": "theirs\n"}) })
	first := d.comment(d.issue, "/surehand write one")
	d.wantDraft(true, "## NOT CHECKED")
	return d, first
}

func TestMovedWorkReachesPassByItself(t *testing.T) {
	d, first := movedDesk(t, "accept: test -f one.txt")
	run := d.unasked(d.playDispatched, result.Pass)
	d.wantDelivered(run, 1, "one.txt")
	d.wantDraft(false, "## PASS")
	pull := d.pullRequest()
	wantAll(t, "the description", pull.Body, "on commit "+d.rev(pull.Head), "I wrote the files.", "`one.txt` added", "Before the change", "Closes #1")
	wantNone(t, "the description", pull.Body, "theirs.txt", "NOT CHECKED", "has moved")
	d.wantStatus(d.issue, "Surehand: done")
	if run.result.Used.Tokens != first.result.Used.Tokens {
		t.Errorf("%+v became %+v", first.result.Used, run.result.Used)
	}
	d.unasked(func() played { return d.comment(d.issue, "/surehand resume") }, result.Pass)
	wantAll(t, "the description", d.pullRequest().Body, "I wrote the files.")
	d.wantDelivered(d.comment(pull.Number, "/surehand write two"), 2, "one.txt two.txt")
}

func TestMovedWorkThatFailsGoesBackToTheAgent(t *testing.T) {
	d, _ := movedDesk(t, "accept: test -f one.txt -a ! -f theirs.txt")
	d.unasked(d.playDispatched, result.Fail)
	d.wantDraft(true, "## FAIL\n")
	d.script.Store(new(doing("rm theirs.txt")))
	d.wantDelivered(d.comment(d.issue, "/surehand resume"), 2, "one.txt theirs.txt")
	d.wantDraft(false, "## PASS")
}

func TestMovedWorkIsCheckedAfterItsCheckpointIsGone(t *testing.T) {
	d, first := movedDesk(t, "accept: test -f one.txt\nbudget: {legs: 1}")
	d.wantStatus(d.issue, "To run the check")
	d.ExpireArtifacts(first.run.ID)
	d.unasked(func() played { return d.comment(d.issue, "/surehand resume") }, result.Pass)
	d.wantDraft(false, "is not repeated here")
}

func TestARequestTakesThePlaceOfACheckThatHasNotBegun(t *testing.T) {
	d, _ := movedDesk(t, "accept: test -f one.txt")
	d.wantDelivered(d.comment(d.pullRequest().Number, "/surehand write two"), 2, "one.txt two.txt")
	d.wantIdle("the check's run", d.playDispatched())
	d.wantDraft(false, "## PASS")
}

func TestWorkOnTopOfAPersonsPushIsCheckedByItself(t *testing.T) {
	d := newDesk(t, "accept: test -f one.txt")
	number := d.openPull(files{"feature.txt": "feature\n"})
	d.ahead("publish", func(*simulation.Job) { d.push("feature", files{"theirs.txt": "theirs\n"}) })
	d.comment(number, "/surehand write one")
	d.push("feature", files{"later.txt": "later\n"})
	d.unasked(d.playDispatched, result.Pass)
	d.wantStatus(number, "## PASS", "on commit "+d.rev("feature"), "`one.txt` added", "I wrote the files.")
}

func TestFixCITellsAHeldRunFromOneUnderWay(t *testing.T) {
	d := newDesk(t, "")
	d.comment(d.issue, "/surehand write one")
	pull := d.pullRequest()
	ci := d.HoldCI(d.rev(pull.Head))
	d.wantReply(pull.Number, d.comment(pull.Number, "/surehand fix-ci"), false, "held for approval", "Approve workflows to run")
	d.Rerun(ci, false)
	d.wantReply(pull.Number, d.comment(pull.Number, "/surehand fix-ci"), false, "still under way")
	d.FinishRun(ci, "success")
	d.wantReply(pull.Number, d.comment(pull.Number, "/surehand fix-ci"), false, "say what to fix")
}
