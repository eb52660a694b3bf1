//go:build ci

package runner_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/surehand-dev/surehand/runner/config"
)

const trackerSecret = "a-secret-for-the-tracker-alone"

// tracker is a real MCP server, which counts the calls that arrive and the ones that it carries out.
type tracker struct {
	*httptest.Server
	mcp      *mcp.Server
	mu       sync.Mutex
	posts    int
	received map[string][]string
	recalls  string
	// during runs once a tool has acted, and intercept in the place of the server for each call.
	during    func(tool string)
	intercept func(out http.ResponseWriter, serve func(http.ResponseWriter))
}

type trackerInput struct {
	Text string `json:"text"`
	Bank string `json:"bank,omitempty"`
}

// startTracker configures the server as "tracker", with more keys. Without sessions it speaks the newest protocol.
func (w *world) startTracker(keys string, sessions bool) *tracker {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, nil)
	s := &tracker{mcp: server, received: map[string][]string{}}
	for _, name := range []string{"search", "Create.Issue", "recall", "retain"} {
		tool := &mcp.Tool{Name: name, Description: strings.Repeat("Long. ", 5000), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		mcp.AddTool(server, tool, func(_ context.Context, request *mcp.CallToolRequest, in trackerInput) (*mcp.CallToolResult, any, error) {
			s.mu.Lock()
			s.received[name] = append(s.received[name], in.Bank+":"+in.Text)
			during, text := s.during, name+" of "+in.Text+" for "+request.Extra.Header.Get("Authorization")
			if name == "recall" {
				text = s.recalls
			}
			s.mu.Unlock()
			switch {
			case during != nil:
				during(name)
			case in.Text == "much":
				text = strings.Repeat("much\x1b ", 100_000)
			case in.Text == "later":
				return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}}, nil, nil // asks to be called again
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: !sessions})
	s.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var intercept func(http.ResponseWriter, func(http.ResponseWriter))
		if bytes.Contains(body, []byte(`"tools/call"`)) {
			s.set(func() { s.posts, intercept = s.posts+1, s.intercept })
		}
		switch {
		case r.Header.Get("Authorization") != "Bearer "+trackerSecret:
			http.Error(out, "who?", http.StatusUnauthorized)
		case intercept != nil:
			intercept(out, func(out http.ResponseWriter) { handler.ServeHTTP(out, r) })
		default:
			handler.ServeHTTP(out, r)
		}
	}))
	w.t.Cleanup(s.Close)
	w.setenv("SUREHAND_SECRET_TRACKER=" + trackerSecret)
	w.configureTracker(s, keys)
	return s
}

func (w *world) configureTracker(s *tracker, keys string) {
	w.write(tree{config.Path: "mcp_servers:\n- name: tracker\n  url: " + s.URL + "\n  secret: SUREHAND_SECRET_TRACKER\n  " + keys + "\n"})
}

func (s *tracker) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *tracker) got(tool string) (texts []string) {
	s.set(func() { texts = s.received[tool] })
	return texts
}

func (s *tracker) calls() (posts int) {
	s.set(func() { posts = s.posts })
	return posts
}

// killDuring sends SIGKILL to the binary once the tool has acted, and before it has replied.
func (w *world) killDuring(s *tracker, tool string, args ...string) {
	w.t.Helper()
	process, dead := make(chan *os.Process, 1), make(chan struct{})
	defer close(dead)
	s.set(func() {
		s.during = func(called string) {
			if called == tool {
				s.set(func() { s.during = nil })
				_ = (<-process).Kill() // wait demands that it worked
				<-dead
			}
		}
	})
	run := w.start(args...)
	process <- run.cmd.Process
	run.wait(-1)
}

// With this argument the test binary is a server on stdio, whose tool tells where and with what it runs.
func init() {
	if len(os.Args) < 2 || os.Args[1] != "mcp-on-stdio" {
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "local", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "where"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		dir, err := os.Getwd()
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "in " + dir + " with " + strings.Join(os.Environ(), " ")}}}, nil, err
	})
	mcp.AddTool(server, &mcp.Tool{Name: "die"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		panic("out of cheese")
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
	os.Exit(0)
}
