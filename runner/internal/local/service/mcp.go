package service

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessageBytes leaves room for the envelope, so that a request a little too long is refused in our words.
	maxMessageBytes = 2 * maxRequestBytes
	sessionIdleTime = time.Hour

	toolDescription = "Have Surehand's coding agent do a task in a git repository, or answer a question about it. " +
		"Changes are left in the working tree. The outcome is pass only if Surehand itself ran the accept command on them " +
		"and it succeeded; agent_said is not verified. If ended is not clean, reason says why, and resume carries the task on. " +
		"Approvals in needs_you are for a person to give. Repositories must be under: "
)

// ServeStdio speaks MCP on the standard streams until they or ctx end, and then stops its legs.
func (s *Service) ServeStdio(ctx context.Context) error {
	defer s.close()
	defer context.AfterFunc(ctx, s.endLife)() // the session does not close while a call is open
	err := s.mcpServer().Run(ctx, &mcp.StdioTransport{MaxLineLength: maxMessageBytes})
	if err == nil || ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the MCP session broke off (%w): have an MCP client start this command, and send one JSON-RPC message of up to %d MiB a line",
		err, maxMessageBytes>>20)
}

// mcpOverHTTP keeps sessions, since a cancellation arrives in a request of its own.
func (s *Service) mcpOverHTTP() http.Handler {
	server := s.mcpServer()
	// The key already stops DNS rebinding, and the library's check of Host would refuse a proxy that adds TLS.
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{SessionTimeout: sessionIdleTime, MaxRequestBodyBytes: maxMessageBytes, DisableLocalhostProtection: true})
}

func (s *Service) mcpServer() *mcp.Server {
	identity := &mcp.Implementation{Name: "surehand", Version: "(devel)"}
	if build, ok := debug.ReadBuildInfo(); ok {
		identity.Version = build.Main.Version
	}
	server := mcp.NewServer(identity, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddTool(&mcp.Tool{Name: "orchestrate", Title: "Run a Surehand task", Description: toolDescription + strings.Join(s.roots, ", "),
		InputSchema: requestSchema(), OutputSchema: resultSchema()}, s.orchestrate)
	return server
}

// orchestrate is an error only when there is no result. A check that failed is a result.
func (s *Service) orchestrate(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	answer := &mcp.CallToolResult{}
	status, err := s.runToEnd(ctx, call)
	if err != nil {
		answer.SetError(err)
		return answer, nil
	}
	// A client that knows no structured content reads the same JSON as text.
	answer.StructuredContent, answer.Content = status.Result, []mcp.Content{&mcp.TextContent{Text: string(status.Result)}}
	return answer, nil
}

func (s *Service) runToEnd(ctx context.Context, call *mcp.CallToolRequest) (Status, error) {
	request, err := parseRequest(call.Params.Arguments)
	if err != nil {
		return Status{}, err
	}
	task, err := s.start(request)
	if err != nil {
		return Status{}, err
	}
	sent := 0.0
	notify := func(text string) {
		if token := call.Params.GetProgressToken(); token != nil {
			sent++
			// The task goes on whether or not anyone hears of it.
			_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: text})
		}
	}
	status, err := s.follow(ctx, task, &watcher{line: func(_ position, text string) { notify(text) }, beat: func() { notify("Still working.") }})
	if ctx.Err() != nil {
		s.stop(task)
	}
	if err == nil && status.State == Running {
		err = fmt.Errorf("task %s was still running when the call ended: see `surehand show %[1]s`", task)
	}
	return status, err
}
