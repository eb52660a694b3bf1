//go:build ci && containers

package action_test

import (
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
)

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	r := newRelay(t, bothSteps, firstStep+"; head -c 2000000 /dev/urandom > large.bin", secondStep)
	r.dieBefore(secondStep)
	// The disks fill up while the checkpoint is unpacked, and while the workspace is restored from it.
	for _, size := range []string{"1m", "3m"} {
		r.before = func(step string, job *simulation.Job) {
			if step == "run" {
				small := t.TempDir()
				actMust(t, syscall.Mount("tmpfs", small, "tmpfs", 0, "size="+size))
				t.Cleanup(func() { actMust(t, syscall.Unmount(small, syscall.MNT_DETACH)) })
				job.Env = append(job.Env, "TMPDIR="+small)
			}
		}
		wantAll(t, "the summary", r.say("resume ID").Publish.Summary(), "space", "resume "+r.task)
	}
	r.before = nil
	if r.wantFinished(r.say("resume ID")); r.conversations() != 1 {
		t.Errorf("there were %d conversations", r.conversations())
	}
}
