//go:build ci && containers

package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
)

func TestControlsOnRemoteCallsReachAScriptsConnections(t *testing.T) {
	for name, c := range map[string]struct {
		keys, heard string
		visits      int32
	}{
		"block":          {"reason: Not from here", "the control offline objects: the call connects to", 0},
		"ask":            {"verdict: ask", "make exactly the same call again", 2},
		"does not apply": {"when: {changed: [docs]}", "deployed", 4},
	} {
		t.Run(name, func(t *testing.T) {
			staging := newSite(t, "203.0.113.7", "deployed")
			w, image := newSandboxWorld(t, tree{"deploy.sh": fmt.Sprintf("curl -sS http://%s/; curl -sS http://%[1]s/\n", staging.host),
				config.Path: fmt.Sprintf("network: {effect: [%q]}\ncontrols: [{name: offline, block_classes: [remote], %s}]\n", staging.host, c.keys)})
			w.play(modeltest.Bash("sh deploy.sh"), modeltest.Bash("sh deploy.sh"), modeltest.Say("Done."))
			if name == "ask" {
				need := w.run(1, "--image", image).need("approval")
				contains(t, need.Why, "the control offline asks")
				equal(t, "the visits before the approval", staging.visits.Load(), 0)
				w.command(0, "approve", need.ID)
				w.resume(0)
			} else {
				w.run(0, "--image", image)
			}
			contains(t, strings.Join(w.heard("tool"), "\n"), c.heard)
			equal(t, "the visits", staging.visits.Load(), c.visits)
		})
	}
}
