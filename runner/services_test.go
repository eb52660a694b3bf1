package runner_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestServicesAreNeverLeftOutSilently(t *testing.T) {
	w := newWorld(t, tree{"answer.txt": "41\n", config.Path: "services: {db: {image: 'postgres:17', port: 5432}}\naccept: 'true'\n"})
	w.play(fix)
	w.write(tree{userConfig: ""})
	contains(t, w.command(2, "run", "fix it"), "`services` are containers", "no container engine answers", "--image host")
	e := w.run(0, "--image", "host").expect(result.Pass, result.Clean, "answer.txt")
	contains(t, strings.Join(e.Notes, "\n"), "No service was started", "db (postgres:17) at localhost:5432")
	contains(t, w.output(0, "policy"), "fresh for each check: db (postgres:17)")
}
