//go:build ci && containers

package runner_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestSandboxVerifiesAChangeAgainstItsBase(t *testing.T) {
	w, image := newSandboxWorld(t, tree{"answer": "41\n"})
	registry := newSite(t, "203.0.113.41", "a library")
	w.write(tree{"answer": "42\n", config.Path: "image: " + image + "\nsetup:\n- " + registry.fetch() + " | tee /library\n" +
		"accept: test -s /library -a $(id -u) != 0 && grep 42 answer\n"})
	e := w.verify(0, "--base", "main").expect(result.Pass, result.Clean, config.Path, "answer")
	equal(t, "the baseline's exit code", e.Baseline.ExitCode, 1)
	contains(t, e.stderr.String(), "| a library\n", "| 42\n")

	w.write(tree{"install.sh": registry.fetch() + " >/library\n", config.Path: "image: " + image + "\nsetup: [bash install.sh]\naccept: test -s /library\n"})
	contains(t, strings.Join(w.verify(0, "--base", "main").Notes, "\n"), "could not be prepared")
	contains(t, w.verify(1, "--accept", "docker run example").Reason, "need Docker")
}
