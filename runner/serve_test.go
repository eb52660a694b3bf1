//go:build ci

package runner_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestServeRunsATaskOnceAndKeepsItsKey(t *testing.T) {
	w := newWorld(t, nil)
	w.write(tree{"../key": "\ufeff" + serveKey + "\r\n"})
	w.play(modeltest.Bash("echo 42 >> answer.txt; env; cat ../key"))
	s := w.serve("--key-file", "../key")
	const fields = theServedTask + `, "accept": "grep -q 42 answer.txt"`
	first := s.finish(fields, "Idempotency-Key: one").expect(result.Pass, result.Clean, "answer.txt")
	contains(t, w.heard("tool")[0], "PATH=", "[redacted]")
	lacks(t, w.heard("tool")[0]+s.stderr.String(), serveKey, "SUREHAND_SERVE_KEY")
	contains(t, w.start("status").wait(0).stdout.String(), first.Task, "done, PASS")
	s.terminate()

	s = w.serve()
	s.settled(first.Task, "done").expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "a repeat's task", s.finish(`"idempotency_key": "one", `+fields).Task, first.Task)
	contains(t, s.call(422, "POST /v1/runs", requestOf(theServedTask), "Idempotency-Key: one"), "a different request")
	s.finish(`"resume": "`+first.Task+`"`).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the number of requests", len(w.model.Requests()), 2)
	equal(t, "answer.txt", w.read("answer.txt"), "42\n")

	var printed, sent any
	must(t, json.Unmarshal(w.start("schema", "request").wait(0).stdout.Bytes(), &printed))
	must(t, json.Unmarshal([]byte(s.call(200, "GET /v1/schemas/request", "")), &sent))
	equal(t, "the printed schema's title", printed.(map[string]any)["title"], "request/v1")
	equal(t, "the served schema's title", sent.(map[string]any)["title"], "request/v1")
}

func TestServeStreamsARunAndLimitsWhatRunsBesideIt(t *testing.T) {
	w := newWorld(t, nil)
	release, other := w.slowModel(), filepath.Join(w.root, "other")
	w.git("worktree", "add", "-q", other)
	s := w.serve("--jobs", "1", "--root", other)
	id := s.begin(theServedTask, "Idempotency-Key: one")
	w.await("../thinking")
	repeat := s.open(http.StatusAccepted, "POST /v1/runs", requestOf(theServedTask), "Idempotency-Key: one", "Prefer: wait=1")
	equal(t, "Preference-Applied", repeat.Header.Get("Preference-Applied"), "wait=1")
	contains(t, s.rest(repeat.Body), `"task":"`+id+`"`, `"state":"running"`)
	contains(t, s.call(409, "POST /v1/runs", requestOf(theServedTask)), id, "in this checkout")
	contains(t, s.call(429, "POST /v1/runs", requestOf(`"task": "t", "workspace": "../other"`)), "--jobs")

	second := w.serve()
	contains(t, second.call(409, "POST /v1/runs", requestOf(theServedTask)), id)
	contains(t, second.call(409, "POST /v1/runs/"+id+"/stop", ""), "another process")
	elsewhere := second.open(200, "GET /v1/runs/"+id+"/events", "")

	events := "GET /v1/runs/" + id + "/events"
	live := s.open(200, events, "")
	equal(t, "the type", live.Header.Get("Content-Type"), "text/event-stream")
	lines, early := bufio.NewReader(live.Body), ""
	for !strings.Contains(early, "echo 42") {
		line, err := lines.ReadString('\n')
		must(t, err)
		early += line
	}
	contains(t, early, "event: state\n", `"state":"running"`, "event: progress\nid: 1.1\n")
	release()
	late := s.rest(lines)
	contains(t, late, `"state":"done"`, `"schema":"result/v1"`)
	contains(t, s.rest(elsewhere.Body), `"state":"running"`, `"state":"done"`)

	again := s.call(200, events, "", "Last-Event-ID: 1.1")
	contains(t, again, "id: 1.2\n", `"state":"done"`)
	lacks(t, again, "id: 1.1\n")
	s.call(http.StatusNoContent, events, "", "Last-Event-ID: "+regexp.MustCompile(`end-\w+`).FindString(late))
}

func TestServeLeavesRunsResumable(t *testing.T) {
	t.Parallel()
	for how, ended := range map[string]result.Ending{"SIGTERM": result.Killed, "SIGKILL": result.Crash, "stop": result.Killed} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, nil)
			release := w.slowModel()
			s := w.serve()
			id := s.begin(theServedTask, "Idempotency-Key: one")
			w.await("../thinking")
			switch how {
			case "stop":
				contains(t, s.call(200, "POST /v1/runs/"+id+"/stop", ""), `"state":"stopped"`)
			case "SIGTERM":
				events := s.open(200, "GET /v1/runs/"+id+"/events", "")
				s.terminate()
				contains(t, s.rest(events.Body), `"ended":"killed"`)
				s = w.serve()
			case "SIGKILL":
				must(t, s.cmd.Process.Kill())
				s.wait(-1)
				s = w.serve()
			}
			release()
			equal(t, "the ending", s.settled(id, "stopped").Ended, ended)
			equal(t, "a repeat's ending", s.finish(theServedTask, "Idempotency-Key: one").Ended, ended)
			if how == "SIGTERM" {
				w.start("resume", id).wait(0)
			} else {
				s.finish(`"resume": "` + id + `"`)
			}
			s.settled(id, "done").expect(result.NotChecked, result.Clean, "answer.txt")
			equal(t, "answer.txt", w.read("answer.txt"), "42\n")
		})
	}
}

func TestServeWaitsForAPersonAndKeepsToABudget(t *testing.T) {
	w := newWorld(t, tree{".github/surehand.yml": "ask: {commands: [touch]}"})
	w.play(modeltest.Bash("touch approved"), modeltest.Bash("ls"), modeltest.Bash("ls -a"), modeltest.Bash("ls -l"))
	s := w.serve()
	waiting := s.finish(theServedTask)
	s.settled(waiting.Task, "waiting")
	w.start("approve", waiting.NeedsYou[0].ID).wait(0)
	resume := `"resume": "` + waiting.Task + `"`
	limited := s.finish(resume + `, "budget": {"steps": 1.0}`)
	contains(t, limited.Reason, "budget.steps")
	s.finish(resume+`, "budget": {"steps": 9}, "answer": "Use tabs.", "accept": "test -e approved"`).expect(result.Pass, result.Clean, "approved")
	contains(t, strings.Join(w.heard("user"), "\n"), "Use tabs.")
}

func TestServeRefuses(t *testing.T) {
	w := newWorld(t, tree{".github/surehand.yml": "image: example.com/toolchain:1", "sub/file": ""})
	w.play()
	w.write(tree{"../outside.yml": "accept: outside", "../repo2/.git/HEAD": "", "linked/.git/HEAD": "", "linked/.github/x": "",
		"piped/.git/HEAD": "", "piped/.github/x": "", "../short": "short", "key": serveKey})
	must(t, os.Symlink("../repo2", filepath.Join(w.repo, "link")))
	must(t, os.Symlink("../../../outside.yml", filepath.Join(w.repo, "linked/.github/surehand.yml")))
	must(t, syscall.Mkfifo(filepath.Join(w.repo, "piped/.github/surehand.yml"), 0o600))
	w.setenv("SUREHAND_MODEL=", "OPENAI_API_KEY=the-providers-own-key")
	s := w.serve()

	for _, route := range []string{"POST /v1/runs", "GET /v1/runs/x", "GET /v1/runs/x/events", "POST /v1/runs/x/stop", "POST /v1/mcp",
		"GET /v1/mcp", "GET /v1/schemas/result", "GET /"} {
		for _, given := range []string{"", "Bearer ", "Bearer " + serveKey + "x", "Basic " + serveKey} {
			s.call(http.StatusUnauthorized, route, requestOf(theServedTask), "Authorization: "+given)
		}
	}
	const model = `, "model": "compat/scripted"`
	for _, workspace := range []string{"..", "../repo2", "../missing", "link", "linked", filepath.Join(w.root, "repo2")} {
		contains(t, s.call(403, "POST /v1/runs", requestOf(`"task": "t", "workspace": "`+workspace+`"`+model)), "outside this server's roots")
	}
	for fields, fault := range map[string]string{
		theServedTask + `, "model": "openai/gpt"`:                         "SUREHAND_BASE_URL",
		theServedTask + model + `, "image": "host"`:                       "cannot turn the sandbox off",
		theServedTask + model + `, "image": "local"`:                      "cannot take it out",
		theServedTask + model + `, "image": "Not An Image"`:               "is not an image",
		theServedTask + model + `, "preset": "lavish"`:                    "lavish",
		theServedTask + model + `, "runtime": "emacs"`:                    "emacs",
		theServedTask + `, "base_url": "https://example.com"`:             "base_url",
		theServedTask + `, "budget": {"steps": 1.5}`:                      "budget.steps cannot be this number 1.5",
		theServedTask + `, "resume": "abc"`:                               "keeps its task",
		`"task": "t", "workspace": "missing"`:                             "no folder in a git repository",
		`"task": "t", "workspace": "piped"`:                               "no plain file",
		`"workspace": ".", "task": "` + strings.Repeat("x", 70_000) + `"`: "over 65535 characters",
	} {
		contains(t, s.call(400, "POST /v1/runs", requestOf(fields)), fault)
	}
	s.call(413, "POST /v1/runs", requestOf(`"task": "`+strings.Repeat("x", 1<<20)+`"`))
	s.call(404, "POST /v1/runs", requestOf(`"resume": "abc"`))
	s.call(404, "GET /v1/runs/abc/events", "")
	contains(t, s.call(404, "POST /v1/run", ""), `"detail":"there is no route`)
	equal(t, "Allow", s.open(405, "GET /v1/runs", "").Header.Get("Allow"), "POST")
	equal(t, "the number of requests", len(w.model.Requests()), 0)

	contains(t, w.start("serve").wait(2).stderr.String(), "--root")
	contains(t, w.start("mcp", "--root", "missing").wait(2).stderr.String(), "is no folder")
	contains(t, w.start("serve", "--root", ".", "--key-file", "key").wait(2).stderr.String(), "under a root")
	contains(t, w.start("serve", "--root", ".", "--key-file", "../short").wait(2).stderr.String(), "16 to 1024")
}

func TestServeMakesAKeyAndHidesWhatIsAboveItsRoot(t *testing.T) {
	w := newWorld(t, tree{"sub/file": ""})
	w.play()
	id := w.run(0).Task
	e := &execution{t: t, cmd: exec.Command(programtest.Path(t), "serve", "--listen", ":0", "--root", filepath.Join(w.repo, "sub"))}
	e.cmd.Env, e.cmd.Stderr = w.env, &e.stderr
	stdout, err := e.cmd.StdoutPipe()
	must(t, err)
	must(t, e.cmd.Start())
	s := listening(e)
	shown, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	s.key = strings.TrimSpace(strings.TrimPrefix(shown, "SUREHAND_SERVE_KEY="))
	contains(t, s.call(403, "POST /v1/runs", requestOf(theServedTask)), "repository leads outside")
	s.call(404, "GET /v1/runs/"+id, "")
	s.call(404, "POST /v1/runs", requestOf(`"resume": "`+id+`"`))
	s.terminate()
	lacks(t, s.stderr.String(), s.key)
}
