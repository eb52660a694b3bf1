//go:build ci && containers

package action_test

import (
	"os"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestAPullRequestIsVerifiedInASandbox(t *testing.T) {
	image := os.Getenv("SUREHAND_TEST_IMAGE")
	if image == "" {
		t.Fatal("this test needs an engine and images of its own: run it under .ci/with-engine")
	}
	d := newDesk(t, "image: example.com/unused")
	d.before = func(_ string, job *simulation.Job) {
		job.Env = append(job.Env, "DOCKER_HOST="+os.Getenv("DOCKER_HOST"))
	}
	d.push("main", files{"answer": "41\n"})
	settings := "image: " + image + "\naccept: test -f /set-up -a $(id -u) != 0 && grep 42 answer\n"
	pull := d.openPull(files{"answer": "42\n", config.Path: settings + "setup: [touch /set-up; echo install'ing']\n"})
	log := d.verify(pull, result.Pass).Run.Log()
	d.wantStatus(pull, "on commit "+d.rev("feature"), "On the base, commit "+d.rev("main")+", it failed", "`answer`")
	if setups := strings.Count(log, "| installing\n"); setups != 1 {
		t.Errorf("setup ran %d times", setups)
	}
}
