package runner_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	serveKey = "the-bearer-key-of-this-test"
	untilEnd = "Prefer: wait=100"
)

// served is a running `surehand serve`.
type served struct {
	*execution
	url, key string
	results  *jsonschema.Schema
}

// serve starts a server whose root is the repository.
func (w *world) serve(flags ...string) *served {
	w.t.Helper()
	w.setenv("SUREHAND_SERVE_KEY=" + serveKey)
	s := listening(w.start(append([]string{"serve", "--listen", ":0", "--root", w.repo}, flags...)...))
	s.key = serveKey
	return s
}

func listening(e *execution) *served {
	e.t.Helper()
	e.t.Cleanup(func() { _ = e.cmd.Process.Kill() })
	announcement := regexp.MustCompile(`Listening on (http://127\.0\.0\.1:\d+)\n`)
	for began := time.Now(); time.Since(began) < patience && !strings.Contains(e.stderr.String(), "surehand:"); time.Sleep(5 * time.Millisecond) {
		if found := announcement.FindStringSubmatch(e.stderr.String()); found != nil {
			return &served{execution: e, url: found[1]}
		}
	}
	e.t.Fatalf("the server does not listen on loopback:\n%s", &e.stderr)
	return nil
}

func (s *served) terminate() {
	s.t.Helper()
	must(s.t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.wait(0)
}

// open sends "METHOD /path", and demands a status.
func (s *served) open(status int, route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	for _, header := range append([]string{"Authorization: Bearer " + s.key}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	must(s.t, err)
	s.t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != status {
		s.t.Fatalf("%s %.200s gives %d, want %d\n%s\n%s", route, body, response.StatusCode, status, s.rest(response.Body), &s.stderr)
	}
	return response
}

func (s *served) rest(body io.Reader) string {
	s.t.Helper()
	content, err := io.ReadAll(body)
	must(s.t, err)
	return string(content)
}

func (s *served) call(status int, route, body string, headers ...string) string {
	s.t.Helper()
	return s.rest(s.open(status, route, body, headers...).Body)
}

func requestOf(fields string) string { return `{"schema": "request/v1", ` + fields + `}` }

const theServedTask = `"task": "` + task + `", "workspace": "."`

// begin starts a run that cannot have ended yet, and returns its task's id.
func (s *served) begin(fields string, headers ...string) string {
	s.t.Helper()
	location := s.open(http.StatusAccepted, "POST /v1/runs", requestOf(fields), headers...).Header.Get("Location")
	return strings.TrimPrefix(location, "/v1/runs/")
}

func (s *served) finish(fields string, headers ...string) *execution {
	s.t.Helper()
	return s.result([]byte(s.call(http.StatusOK, "POST /v1/runs", requestOf(fields), append(headers, untilEnd)...)))
}

// result holds a result to the schema that the server gives out.
func (s *served) result(document []byte) *execution {
	s.t.Helper()
	if s.results == nil {
		schema, err := jsonschema.UnmarshalJSON(s.open(http.StatusOK, "GET /v1/schemas/result", "").Body)
		must(s.t, err)
		compiler := jsonschema.NewCompiler()
		must(s.t, compiler.AddResource("result.json", schema))
		s.results = compiler.MustCompile("result.json")
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	must(s.t, err)
	must(s.t, s.results.Validate(value))
	e := &execution{t: s.t}
	e.stdout.Write(document)
	e.Result, err = result.Decode(document)
	must(s.t, err)
	return e
}

// settled waits for the run, and demands its state.
func (s *served) settled(id, state string) *execution {
	s.t.Helper()
	var run struct {
		State  string
		Result json.RawMessage
	}
	must(s.t, json.Unmarshal([]byte(s.call(http.StatusOK, "GET /v1/runs/"+id, "", untilEnd)), &run))
	equal(s.t, "the state", run.State, state)
	return s.result(run.Result)
}

// slowModel has the agent append to answer.txt, and then thinks until it is released. It makes ../thinking to say so.
func (w *world) slowModel() (release func()) {
	released := make(chan struct{})
	w.script(func(r modeltest.Request) modeltest.Turn {
		if r.Messages[len(r.Messages)-1].Role != "tool" && len(r.Messages) < 3 {
			return modeltest.Bash("echo 42 >> answer.txt")
		}
		w.write(tree{"../thinking": ""})
		<-released
		return modeltest.Say("Done.")
	})
	return func() { close(released) }
}
