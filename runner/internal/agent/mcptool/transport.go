package mcptool

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

const maxReplyBytes = 16 << 20

func (c *Client) transport() mcp.Transport {
	if c.Server.URL == "" {
		c.program = c.newProgram()
		return &mcp.CommandTransport{Command: c.program.Cmd, TerminateDuration: time.Second}
	}
	// A retry here is a GET for the rest of a reply, and never the call.
	return &mcp.StreamableClientTransport{Endpoint: c.Server.URL, HTTPClient: &http.Client{Transport: watcher{c}}, DisableStandaloneSSE: true, MaxRetries: 2}
}

// post is what HTTP showed of a call. refused means that it never left, or that the server turned it away.
type post struct{ seen, refused atomic.Bool }

type postKey struct{}

// watcher bounds replies, follows no redirect, and fills in a call's post.
type watcher struct{ *Client }

func (w watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request = request.Clone(ctx)
	w.Identify(request.Header)
	response, err := w.HTTP.RoundTrip(request)
	// Later requests in the same context resume the reply, or cancel the call.
	if p, ok := ctx.Value(postKey{}).(*post); ok && !p.seen.Swap(true) {
		p.refused.Store(err != nil && !connected.Load() || err == nil && Refusal(response.StatusCode))
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		response.Body.Close()
		return nil, fmt.Errorf("HTTP %d (redirects are not followed: url must be the final address)", response.StatusCode)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	return response, nil
}

// Refusal leaves out 302 and 303, with which servers also answer a request that they have carried out.
func Refusal(status int) bool {
	return status >= 300 && status < 500 && status != http.StatusFound && status != http.StatusSeeOther
}

// program is a server on stdio, with what it has written to stderr.
type program struct {
	*exec.Cmd
	stderr process.Output
}

func (c *Client) newProgram() *program {
	p := &program{Cmd: exec.Command(c.Server.Command[0], c.Server.Command[1:]...)}
	// In the checkout, a launcher such as npx would run what the repository or the agent has put there.
	p.Dir, p.Env = "/", process.Inherit("PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR")
	if c.Secret != "" {
		p.Env = append(p.Env, cmp.Or(c.Server.SecretEnv, c.Server.Secret)+"="+c.Secret)
	}
	p.Stderr, p.WaitDelay, p.SysProcAttr = &p.stderr, time.Second, &syscall.SysProcAttr{Setsid: true}
	return p
}
