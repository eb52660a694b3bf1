//go:build ci && containers

package runner_test

import (
	"fmt"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestSandboxHasHistorySubmodulesAndLFSFiles(t *testing.T) {
	w, image := newSandboxWorld(t, tree{config.Path: wantsEverything + fmt.Sprintf("setup: [%q]\n", hasEverything)})
	w.withEverything()
	w.play(bash(hasEverything+` && echo "status [$(git status --porcelain)]"`), fix)
	w.run(0, "--image", image, "--accept", hasEverything).expect(result.Pass, result.Clean, "answer.txt")
	contains(t, w.heard("tool")[0], "status []")
}
