package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestAnApprovalIsForOneEffectOnce(t *testing.T) {
	w := newWorld(t, tree{"old/a.txt": "a\n"})
	remove := bash("rm -rf old")
	w.play(remove, bash("mkdir old; echo b > old/b.txt"), remove)
	first := w.run(1)
	need := first.need("approval")
	equal(t, "the action", need.Action, "rm -rf old")
	equal(t, "whether old is there", w.exists("old/a.txt"), true)
	contains(t, w.heard("tool")[0], "approval", "Wait")
	contains(t, w.command(1, "status"), "waiting on you", "surehand approve "+need.ID)

	asked := len(w.model.Requests())
	equal(t, "the need after a resume with no answer", w.resume(1).need("approval"), need)
	equal(t, "the requests", len(w.model.Requests()), asked)

	contains(t, w.command(1, "resolve", need.ID, "--landed"), "has not run", "surehand approve "+need.ID)
	contains(t, w.command(1, "approve", first.Task+"-7"), "does not wait", need.ID)
	contains(t, w.command(0, "approve", strings.ToUpper(need.ID)), "rm -rf old", "surehand resume "+first.Task)
	contains(t, w.command(1, "deny", need.ID), "nothing in task")

	again := w.resume(1).need("approval")
	equal(t, "the second need", again.ID, first.Task+"-3")
	equal(t, "whether the approved call ran", w.exists("old/a.txt"), false)
	w.command(0, "deny", again.ID)
	w.resume(0).expect(result.NotChecked, result.Clean, "old/a.txt", "old/b.txt")
	contains(t, w.heard("tool")[2], "denied")
	lacks(t, strings.Join(w.heard("tool"), "\n"), "Wait")
	contains(t, w.command(0, "status"), "done, NOT CHECKED")
}

func TestWhatAsks(t *testing.T) {
	t.Parallel()
	write := func(path string) modeltest.Turn {
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "write", Arguments: fmt.Sprintf(`{"path": %q, "content": "x"}`, path)}}}
	}
	for name, c := range map[string]struct {
		config string
		turn   modeltest.Turn
		why    string
	}{
		"shell write outside": {"", bash("echo x > ../outside"), "outside"},
		"tool write outside":  {"", write("../outside"), "outside the workspace"},
		"write by a link":     {"", write("up/outside"), "outside the workspace"},
		"class":               {"ask: {classes: [append]}", bash("echo x >> inside"), "ask.classes lists append"},
		"command":             {"ask: {commands: [touch in*]}", bash("env A=b touch inside"), "ask.commands"},
		"tool":                {"ask: {tools: [write]}", write("inside"), "ask.tools lists write"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: c.config})
			w.play(bash(`ln -s .. up && echo x > "$TMPDIR/scratch"`), c.turn)
			need := w.run(1).need("approval")
			contains(t, need.Why, c.why)
			contains(t, need.ID, "-2")
			equal(t, "whether it ran", w.exists("inside") || w.exists("../outside"), false)
		})
	}
}

func TestBlockedCoversAllCheckouts(t *testing.T) {
	w := newWorld(t, nil)
	contains(t, w.command(0, "blocked"), "Nothing waits")
	w.play(bash("rm -rf a\x1b[2J"))
	need := w.run(1).need("approval")
	checkout := w.repo
	w.repo = w.root
	listing := w.command(1, "blocked")
	contains(t, listing, checkout, "surehand approve "+need.ID)
	lacks(t, listing+w.command(0, "show", need.ID)+w.command(0, "show", need.ID[:4]), "\x1b")
}

func TestAPersonAtATerminalIsAsked(t *testing.T) {
	t.Parallel()
	for typed, gone := range map[string]bool{"Y\n": true, "no\n": false} {
		t.Run(strings.TrimSpace(typed), func(t *testing.T) {
			w := newWorld(t, tree{"old/a.txt": "a\n"})
			w.play(bash("rm -rf old"))
			cmd := exec.Command("script", "-qec", `"$SUREHAND" run Tidy`, "/dev/null")
			cmd.Dir, cmd.Env, cmd.Stdin = w.repo, append(w.env, "SUREHAND="+programtest.Path(t)), strings.NewReader(typed)
			screen, err := cmd.Output()
			must(t, err)
			contains(t, string(screen), "rm -rf old", "Allow it?")
			equal(t, "whether old is gone", !w.exists("old"), gone)
		})
	}
}

func TestADeclaredToolKeepsItsSecret(t *testing.T) {
	const secret = "a-secret-for-the-server-alone"
	w := newWorld(t, nil)
	var key atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		key.Store(r.Header.Get("Idempotency-Key"))
		fmt.Fprint(out, "deployed for ", r.Header.Get("Authorization"))
	}))
	defer server.Close()
	w.write(tree{config.Path: fmt.Sprintf("tools:\n- {name: deploy, description: Deploy., url: %q, secret: SUREHAND_SECRET_DEPLOY}\n", server.URL)})
	w.play(bash("env"), modeltest.Turn{Calls: []modeltest.Call{{Name: "deploy", Arguments: "{}"}}})
	contains(t, w.command(2, "run", task), "SUREHAND_SECRET_DEPLOY")

	w.setenv("SUREHAND_SECRET_DEPLOY=" + secret)
	run := w.run(0)
	equal(t, "the key", key.Load(), any(run.Task+"-2"))
	equal(t, "the remote effects", len(run.Effects), 1)
	heard := strings.Join(w.heard("tool"), "\n")
	contains(t, heard, "SUREHAND_EFFECT_ID="+run.Task+"-1", "deployed for Bearer")
	lacks(t, heard, secret, "SUREHAND_SECRET_DEPLOY")
}

func TestChecksAreListed(t *testing.T) {
	contains(t, strings.ToLower(newWorld(t, nil).command(0, "checks")), "gitlab", "slack", "private", "jwt", "transcript", "bidi")
}
