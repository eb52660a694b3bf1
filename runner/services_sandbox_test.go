//go:build ci && containers

package runner_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// store keeps a line for each request, and answers with all that it has.
const store = `import socket
server, kept = socket.create_server(("", 7000)), b""
while True:
    client = server.accept()[0]
    kept += client.makefile("rb").readline()
    client.sendall(kept)
    client.close()`

func TestSandboxChecksFindInAServiceWhatSetupPutThere(t *testing.T) {
	w, image := newSandboxWorld(t, tree{"answer.txt": "41\n", "add": "exec 3<>/dev/tcp/db/7001; echo $1 >&3; echo $(cat <&3)\n",
		config.Path: fmt.Sprintf("services: {db: {image: %q, port: 7001, container_port: 7000, command: [python3, -c, %q]}}\nsetup: [bash add schema]\n",
			os.Getenv("SUREHAND_TEST_IMAGE"), store)})
	w.play(modeltest.Bash("bash add agent; echo 42 >answer.txt"))
	e := w.run(0, "--image", image, "--accept", "bash add check").expect(result.Pass, result.Clean, "answer.txt")
	contains(t, w.model.Requests()[0].System, "db ("+os.Getenv("SUREHAND_TEST_IMAGE")+") at localhost:7001")
	contains(t, w.heard("tool")[0], "schema agent")
	equal(t, "what the baseline and the check found", e.Baseline.Output+e.Check.Output, strings.Repeat("schema check\n", 2))
}
