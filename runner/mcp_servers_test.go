//go:build ci

package runner_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

var (
	trackerSearch = call("tracker__search", `{"text":"bugs"}`)
	trackerCreate = call("tracker__create_issue", `{"text":"a bug"}`)
)

func TestMCPToolsAreReadsOnlyIfTheConfigSaysSo(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("tools: [create.issue]\n  read_only: [search]\nask: {classes: remote}", true)
	w.play(trackerSearch, call("tracker__search", `{"text":"much"}`), call("tracker__search", `{"text":5}`),
		call("tracker__recall", `{"text":"x"}`), bash("env"), trackerCreate)
	need := w.run(1).need("approval")
	equal(t, "the calls before approval", len(s.got("Create.Issue")), 0)
	w.command(0, "approve", need.ID)
	run := w.resume(0)

	equal(t, "what arrived", fmt.Sprint(s.got("Create.Issue"), s.got("recall")), "[:a bug] []")
	equal(t, "the reads, with env and finish", run.Actions.Reads, 5)
	equal(t, "the remote effects", fmt.Sprint(len(run.Effects), run.Effects[0].Action), `1tracker__create_issue {"text":"a bug"}`)
	first, heard := w.model.Requests()[0], w.heard("tool")
	contains(t, strings.Join(first.Tools, " "), "tracker__create_issue tracker__search")
	equal(t, "whether descriptions and results are bounded", first.Bytes < 12_000 && len(heard[1]) < 17_000, true)
	contains(t, heard[0], "search of bugs for Bearer [redacted]")
	contains(t, heard[2], "Error:", "text")
	contains(t, heard[3], "no tool named")
	lacks(t, strings.Join(heard, "\n"), trackerSecret, "SUREHAND_SECRET_TRACKER", "\x1b")
}

func TestMCPCallsAcrossASIGKILL(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("read_only: [search]", false)
	w.play(trackerSearch, trackerCreate)
	w.killDuring(s, "search", "run", task)
	w.killDuring(s, "Create.Issue", "resume")
	equal(t, "the reads that arrived", len(s.got("search")), 2)

	need := w.resume(1).need("unknown")
	contains(t, need.Action, "tracker__create_issue")
	w.command(0, "resolve", need.ID, "--landed")
	w.resume(0)
	equal(t, "the effects that arrived", len(s.got("Create.Issue")), 1)
	contains(t, w.heard("tool")[1], "do not repeat")
}

func TestAnMCPEffectIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	answerWith := func(status int) func(http.ResponseWriter) {
		return func(out http.ResponseWriter) {
			out.Header().Set("Location", "/elsewhere")
			out.WriteHeader(status)
		}
	}
	for name, c := range map[string]struct {
		reply func(http.ResponseWriter)
		// told is empty if the outcome is unknown.
		text, told string
	}{
		"a lost reply":     {reply: func(http.ResponseWriter) { panic(http.ErrAbortHandler) }},
		"a bad gateway":    {reply: answerWith(502)},
		"a gateway error":  {reply: answerWith(503)},
		"an empty stream":  {reply: func(out http.ResponseWriter) { out.Header().Set("Content-Type", "text/event-stream") }},
		"a redirect":       {reply: answerWith(307), told: "redirects are not followed"},
		"a wish for a try": {text: "later", told: "wants more input"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			s := w.startTracker("", false)
			if c.reply != nil {
				s.set(func() {
					s.intercept = func(out http.ResponseWriter, serve func(http.ResponseWriter)) {
						serve(httptest.NewRecorder())
						c.reply(out)
					}
				})
			}
			w.play(call("tracker__create_issue", fmt.Sprintf(`{"text":%q}`, c.text)))
			if c.told == "" {
				contains(t, w.run(1).need("unknown").Why, "no result came back")
			} else {
				w.run(0)
				contains(t, w.heard("tool")[0], c.told)
			}
			equal(t, "the requests", s.calls(), 1)
		})
	}
}

func TestAnExpiredMCPSessionCostsNoCall(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("", true)
	steps := modeltest.Steps(trackerCreate, modeltest.Say("Done."))
	w.script(func(request modeltest.Request) modeltest.Turn {
		for session := range s.mcp.Sessions() {
			session.Close()
		}
		return steps(request)
	})
	w.run(0)
	contains(t, w.heard("tool")[0], "Create.Issue of a bug")
	equal(t, "the requests", s.calls(), 1)
}

// throughTheLibrary gives the relay's legs the config that startTracker wrote.
func (r *relay) throughTheLibrary() {
	settings, err := config.ParseRepository(config.Path, []byte(r.read(config.Path)))
	must(r.t, err)
	r.job.Config.MCPServers, r.job.Config.Ask = settings.MCPServers, settings.Ask
	r.job.Getenv = func(name string) string { return map[string]string{"SUREHAND_SECRET_TRACKER": trackerSecret}[name] }
}

func TestAnMCPEffectIsStoredOffTheMachineFirst(t *testing.T) {
	r := newRelay(t, nil)
	s := r.startTracker("", true)
	r.throughTheLibrary()
	r.play(trackerCreate)
	r.leg(result.Clean)
	r.job.From = r.inFlight()
	equal(t, "the need on a new disk", r.leg(result.Paused).NeedsYou[0].Kind, "unknown")
	equal(t, "the requests", s.calls(), 1)
}

func TestMCPServersAreCheckedBeforeAnythingIsSpent(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("read_only: [search]", true)
	w.play()
	contains(t, w.command(0, "doctor"), "Remote effects: tracker__create_issue, ", "Reads: tracker__search.", "once they are in read_only: Create.Issue, ")
	contains(t, w.command(0, "policy"), "The MCP server tracker is at "+s.URL, "count as reads: search")
	for keys, parts := range map[string][]string{
		"read_only: [serach, search]\n  tools: close": {"has no tool close, serach", "Fix: Remove that", "Create.Issue"},
		"recall: {tool: recall, argument: query}":     {"has no argument query", "[bank, text]"},
		"recall: {tool: recall, argument: bank}":      {`needs the argument "text"`},
		"\nask: {tools: tracker__create}":             {"offers no tracker__create,", "tracker__create_issue"},
	} {
		w.configureTracker(s, keys)
		contains(t, w.command(1, "doctor"), parts...)
	}
	w.setenv("SUREHAND_SECRET_TRACKER=another-secret")
	contains(t, w.command(1, "doctor"), "cannot be reached", "Unauthorized")
	s.Close()
	s.URL += "/?token=private"
	w.configureTracker(s, "")
	reason := w.run(1).Reason
	contains(t, reason, "the MCP server tracker cannot be reached", "connection refused")
	lacks(t, reason, "private")
	w.setenv("SUREHAND_SECRET_TRACKER=")
	contains(t, w.command(2, "run", task), "the MCP server tracker needs the secret SUREHAND_SECRET_TRACKER")
	equal(t, "the model's requests and the calls", len(w.model.Requests())+s.calls(), 0)
}

func TestDoctorListsEveryToolOfALargeMCPServer(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("", false)
	w.play()
	var names []string
	for i := range 60 {
		name := fmt.Sprintf("list_the_open_issues_%d", i)
		s.mcp.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
		names = append(names, "tracker__"+name+",")
	}
	contains(t, w.command(0, "doctor"), names...)
}

func TestOnlyAPersonsOwnConfigStartsAnMCPProgram(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	settings := fmt.Sprintf("mcp_servers: {name: local, command: [%q, mcp-on-stdio], secret: SUREHAND_SECRET_A, secret_env: TOKEN, read_only: where}", self)
	w := newWorld(t, tree{config.Path: settings})
	w.setenv("SUREHAND_SECRET_A="+trackerSecret, "SUREHAND_SECRET_B=another", "SUREHAND_API_KEY=a-key-for-the-model")
	w.play(call("local__where", "{}"), call("local__die", "{}"))
	contains(t, w.command(2, "run", task), "a repository's config cannot start a program")

	w.write(tree{config.Path: "", userConfig: "image: host\n" + settings})
	contains(t, w.run(1).need("unknown").Why, "out of cheese")
	contains(t, w.heard("tool")[0], "in / with", "TOKEN=[redacted]")
	lacks(t, w.heard("tool")[0], "SUREHAND_")
}
