//go:build ci

package action_test

import "testing"

func TestAFailedControlKeepsThePullRequestADraft(t *testing.T) {
	d := newDesk(t, "accept: test -f one.txt\ncontrols: [{name: pair, require: test -f three.txt, when: {changed: [one.txt]}}]")
	where := d.issue
	for _, words := range []string{"write one", "resume", "write two"} {
		run := d.comment(where, "/surehand "+words)
		pull := d.pullRequest()
		if where = pull.Number; !pull.Draft || run.Publish.Green() {
			t.Fatalf("after %q the pull request is ready, or the run is green:\n%s", words, pull.Body)
		}
		wantAll(t, "the description", pull.Body, "## NOT CHECKED", "failed the task")
	}
	d.comment(where, "/surehand write three")
	if pull := d.pullRequest(); pull.Draft {
		t.Errorf("the control is content, and the pull request is still a draft:\n%s", pull.Body)
	}
}
