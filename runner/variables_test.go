//go:build ci

package runner_test

import (
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

const variablesConfig = `env: {PATH: "${TOOLS}/bin:$PATH", TOOLS: /opt/tool, GONE: here}
setup:
  - mkdir -p .venv/bin; echo 'export PATH=$PWD/.venv/bin:$PATH; unset GONE' >.venv/bin/activate; source .venv/bin/activate
  - echo 'echo found' >.venv/bin/tool; chmod +x .venv/bin/tool; export FIRST=$(tool)
  - export SECOND="$FIRST again"
`

const variablesTest = `[[ $PATH == $PWD/.venv/bin:/opt/tool/bin:*/bin* && "$(tool), $SECOND, ${GONE-gone}" == "found, found again, gone" ]]`

func TestVariablesWorkAsTheyReadOnTheHostAndAfterAResume(t *testing.T) {
	w := newWorld(t, tree{".gitignore": ".venv\n", config.Path: variablesConfig + "budget: {steps: 1}\n", "test.sh": variablesTest})
	w.play(modeltest.Bash("bash test.sh && touch first"), modeltest.Bash("bash test.sh && touch second"))
	w.run(1, "--accept", "bash test.sh")
	w.write(tree{"../more.yml": "budget: {steps: 5}\n"})
	w.resume(0, "--config", w.root+"/more.yml").expect(result.Pass, result.Clean, "first", "second")
}

func TestAContainersSetupNeverRunsOnTheHost(t *testing.T) {
	t.Parallel()
	for way, flags := range map[string][]string{"SUREHAND_IMAGE=host": nil, "SUREHAND_IMAGE=node:22": {"--image", "host"}} {
		t.Run(way, func(t *testing.T) {
			w := newWorld(t, nil)
			w.write(tree{config.Path: "image: golang:1.26\nsetup: touch " + w.root + "/ran\nbudget: {steps: 1}\n"})
			w.setenv(way)
			w.play(modeltest.Bash("touch first"))
			w.run(1, append(flags, "--accept", "true")...)
			w.resume(0, "--config", config.Path)
			equal(t, "setup running with "+way, w.exists("../ran"), false)
		})
	}
}
