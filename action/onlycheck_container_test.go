//go:build ci && containers

package action_test

import (
	"os"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestMovedWorkIsCheckedInASandbox(t *testing.T) {
	image := os.Getenv("SUREHAND_TEST_IMAGE")
	if image == "" {
		t.Fatal("this test needs an engine and images of its own: run it under .ci/with-engine")
	}
	d := newDesk(t, "image: "+image+"\nsetup: [touch /set-up]\naccept: test -f one.txt -a -f /set-up -a $(id -u) != 0")
	d.push("main", files{ciFile: "on: push\n"})
	d.before = func(step string, job *simulation.Job) {
		if job.Env = append(job.Env, "DOCKER_HOST="+os.Getenv("DOCKER_HOST")); step == "publish" && len(d.PullRequests()) == 0 {
			d.push("main", files{ciFile: "on: fork\n"})
		}
	}
	d.comment(d.issue, "/surehand write one")
	d.wantDelivered(d.unasked(d.playDispatched, result.Pass), 1, "one.txt")
	d.wantDraft(false, "## PASS")
	d.wantDelivered(d.comment(d.pullRequest().Number, "/surehand write two"), 2, "one.txt two.txt")
}
