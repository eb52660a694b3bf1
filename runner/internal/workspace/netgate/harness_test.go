package netgate

import (
	"bufio"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
)

// A harness is a gate behind yamux, whose every lookup is answered from a table and whose every dial, whatever its
// address, ends at one local server.
type harness struct {
	*Gate
	t       testing.TB
	session *yamux.Session
	origin  *httptest.Server

	mu     sync.Mutex
	events []string
}

var names = map[string][]string{
	"example.com":          {"192.0.2.1"},
	"docs.example.com":     {"::ffff:192.0.2.2"},
	"staging.example.com":  {"192.0.2.3"},
	"internal.example.com": {"10.0.0.5"},
	"mixed.example.com":    {"10.0.0.5", "192.0.2.4"},
	"loop.example.com":     {"127.0.0.1"},
	"nat64.example.com":    {"64:ff9b::a00:5"},
	"localhost":            {"127.0.0.1"},
}

func newHarness(t testing.TB, origin http.HandlerFunc, logins ...registries.Login) *harness {
	if origin == nil {
		origin = func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, r.RequestURI) }
	}
	h := &harness{Gate: New(logins...), t: t, origin: httptest.NewServer(origin)}
	h.roots.searched, h.roots.pool = true, x509.NewCertPool() // none of the machine's
	t.Cleanup(h.origin.Close)
	t.Cleanup(h.Close)
	h.resolve = func(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
		h.note("lookup " + host)
		for _, text := range names[host] {
			addrs = append(addrs, netip.MustParseAddr(text))
		}
		if addrs == nil {
			err = errors.New("no such host")
		}
		return addrs, err
	}
	h.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		h.note("dial " + address)
		return net.Dial("tcp", h.origin.Listener.Addr().String())
	}
	h.upstream = func(*url.URL) (*url.URL, error) { return nil, nil }
	h.session = h.newSession()
	return h
}

func (h *harness) newSession() *yamux.Session {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	near, far := net.Pipe()
	server, err := yamux.Server(near, config)
	h.must(err)
	client, err := yamux.Client(far, config)
	h.must(err)
	var serving sync.WaitGroup
	serving.Go(func() { h.Serve(server) })
	h.t.Cleanup(func() {
		client.Close()
		serving.Wait()
	})
	return client
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) note(event string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, event)
}

func (h *harness) wantEvents(want ...string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.events, want) {
		h.t.Errorf("events = %q, want %q", h.events, want)
	}
}

type stream struct {
	net.Conn
	in *bufio.Reader
}

func (h *harness) open() stream {
	conn, err := h.session.Open()
	h.must(err)
	h.must(conn.SetDeadline(time.Now().Add(30 * time.Second)))
	return stream{conn, bufio.NewReader(conn)}
}

// ask sends a request's first line with any headers, and returns the status and the body, if it is not a tunnel.
func (h *harness) ask(s stream, request string) (int, string) {
	h.t.Helper()
	_, err := io.WriteString(s, request+"\r\n\r\n")
	h.must(err)
	response, err := http.ReadResponse(s.in, nil)
	h.must(err)
	if response.Status == "200 Connection established" {
		return response.StatusCode, ""
	}
	body, err := io.ReadAll(response.Body)
	h.must(err)
	return response.StatusCode, string(body)
}

func connectTo(address string) string { return "CONNECT " + address + " HTTP/1.1" }

func get(url string) string { return "GET " + url + " HTTP/1.1\r\nHost: other.example.com" }

func getInside(host string) string { return "GET /inside HTTP/1.1\r\nHost: " + host }

func cleared(context.Context, string) error { return nil }

// want goes on to a request inside a tunnel that was opened.
func (h *harness) want(status int, request string) string {
	h.t.Helper()
	s := h.open()
	defer s.Close()
	got, body := h.ask(s, request)
	if address, isTunnel := strings.CutPrefix(request, "CONNECT "); isTunnel && got == http.StatusOK {
		got, body = h.ask(s, getInside(strings.TrimSuffix(address, " HTTP/1.1")))
	}
	if got != status {
		h.t.Errorf("%.80q: %d %q, want %d", request, got, body, status)
	}
	return body
}
