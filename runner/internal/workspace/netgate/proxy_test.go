package netgate

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestPlainRequestGoesWhereItsURLSays(t *testing.T) {
	h := newHarness(t, nil)
	h.SetPolicy(read("example.com"))
	if got := h.want(200, get("http://example.com/a%2Fb?x=1;y")); got != "example.com/a%2Fb?x=1;y" {
		t.Errorf("the origin saw %q", got)
	}
	h.want(400, get("/no-host"))
	h.want(400, get("ftp://example.com/"))
	h.want(431, get("http://example.com/")+"\r\nX: "+strings.Repeat("x", 2*maxHeaderBytes))
	h.wantEvents("lookup example.com", "dial 192.0.2.1:80")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	h := newHarness(t, http.RedirectHandler("http://internal.example.com/", http.StatusFound).ServeHTTP)
	h.SetPolicy(Policy{Open: true})
	h.want(302, get("http://example.com/"))
	h.wantEvents("lookup example.com", "dial 192.0.2.1:80")
}

func TestTunnelCarriesEarlyBytesAndSurvivesHalfClose(t *testing.T) {
	h := newHarness(t, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, "got %d", n)
	})
	h.SetPolicy(Policy{Effect: []string{"example.com"}, Hold: cleared})
	s := h.open()
	h.ask(s, connectTo("example.com:80")+"\r\n\r\nPOST / HTTP/1.1\r\nHost: example.com\r\nContent-Length: 1000000")
	_, err := s.Write(make([]byte, 1000000))
	h.must(err)
	s.Close()
	if reply, err := io.ReadAll(s.in); err != nil || !strings.HasSuffix(string(reply), "got 1000000") {
		t.Errorf("reply = %q, %v", reply, err)
	}
}

func TestNoConnectionOutlivesItsPolicy(t *testing.T) {
	for name, end := range map[string]func(*harness){
		"SetPolicy": func(h *harness) { h.SetPolicy(Policy{Open: true}) },
		"Close":     (*harness).Close,
	} {
		t.Run(name, func(t *testing.T) {
			waiting, ended := make(chan bool), make(chan bool)
			wait := func(ctx context.Context) {
				waiting <- true
				<-ctx.Done()
				ended <- true
			}
			h := newHarness(t, func(_ http.ResponseWriter, r *http.Request) { wait(r.Context()) })
			h.SetPolicy(Policy{Open: true, Effect: []string{"staging.example.com"}, Hold: func(ctx context.Context, _ string) error {
				wait(ctx)
				return nil // too late to count
			}})
			tunnel, plain := h.open(), h.open()
			h.session = h.newSession()
			held := h.open()
			h.ask(tunnel, connectTo("192.0.2.1:80"))
			streams := []stream{tunnel, plain, held}
			for i, request := range []string{getInside("192.0.2.1"), get("http://192.0.2.1/"), get("http://staging.example.com/")} {
				fmt.Fprint(streams[i], request+"\r\n\r\n")
				<-waiting
			}
			end(h)
			for _, s := range streams {
				<-ended
				if rest, err := io.ReadAll(s.in); err != nil || len(rest) > 0 {
					t.Errorf("read %q, %v; want the end", rest, err)
				}
			}
			h.wantEvents("dial 192.0.2.1:80", "dial 192.0.2.1:80")
		})
	}
}

func TestClosedGateStaysClosed(t *testing.T) {
	h := newHarness(t, nil)
	h.Close()
	h.SetPolicy(Policy{Open: true})
	s := h.open()
	fmt.Fprint(s, connectTo("example.com:80")+"\r\n\r\n")
	if reply, _ := io.ReadAll(s.in); len(reply) > 0 {
		t.Errorf("reply = %q", reply)
	}
	h.wantEvents()
}

func TestConnectionsAreBounded(t *testing.T) {
	h := newHarness(t, nil)
	var idle []stream
	for range maxConnections {
		idle = append(idle, h.open())
	}
	h.want(503, connectTo("example.com:80"))

	// A client that never closes its own side must not keep its places.
	h.SetPolicy(Policy{})
	for _, s := range idle {
		_, err := io.ReadAll(s.in)
		h.must(err)
	}
	h.want(403, connectTo("example.com:80"))
}
