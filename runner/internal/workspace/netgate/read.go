package netgate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/reads"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
)

const (
	// A refused upload is read this far, since most clients look for an answer only once they have sent it all.
	maxDiscardedBytes = 256 << 20
	discardTime       = 10 * time.Second
)

// read passes one request on to a read host if it only reads, and streams the reply back.
func (g *Gate) read(w http.ResponseWriter, r *http.Request, way route, scheme string) {
	p := phaseOf(r)
	if r.Method == http.MethodPost {
		defer await(r.Context(), g.posts)()
	}
	defer await(r.Context(), g.reads)()
	out, write := reads.Rebuild(r, origin(scheme, way))
	if write != nil {
		discardBody(w, r)
		fail(w, r, g.refuseWrite(p, way.Target, *write))
		return
	}
	reply, err := g.fetch(p, way, out)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusUnauthorized && scheme == "https" {
		g.noteUnauthorized(way.Target, r.Header.Get("Authorization") != "")
	}
	relay(w, reply)
}

// await takes one of the slots, or gives the request up once its client has.
func await(ctx context.Context, slots chan struct{}) (release func()) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
}

// origin leaves out the scheme's own port, as clients do. A signed address depends on that.
func origin(scheme string, way route) url.URL {
	usual := ":443"
	if scheme == "http" {
		usual = ":80"
	}
	return url.URL{Scheme: scheme, Host: strings.TrimSuffix(way.HostPort(), usual)}
}

func discardBody(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Expect") == "" && http.NewResponseController(w).SetReadDeadline(time.Now().Add(discardTime)) == nil {
		_, _ = io.CopyN(io.Discard, r.Body, maxDiscardedBytes) // the answer is the same
	}
}

// fetch adds the only credentials that pass the gate: a registry's secret, or a token that the gate itself was given.
func (g *Gate) fetch(p *phase, way route, out *http.Request) (*http.Response, error) {
	if out.URL.Scheme != "https" {
		return g.send(p, way, out, nil)
	}
	var mask registries.Mask
	login := g.logins.For(way.Target)
	if login != nil {
		mask = registries.Logins{*login}.Secrets()
		registries.AskPlainly(out.Header)
		out.Header.Set("Authorization", login.Authorization)
	}
	reply, err := g.send(p, way, out, mask)
	if err != nil {
		return nil, err
	}
	token := g.imageToken(p, reply, login)
	if token == "" {
		return reply, nil
	}
	reply.Body.Close()
	out = out.Clone(out.Context())
	out.Header.Set("Authorization", "Bearer "+token)
	if login != nil {
		mask = append(mask, token)
	}
	return g.send(p, way, out, mask)
}

// send follows no redirect: the client does, by a new request, to which the policy applies again.
func (g *Gate) send(p *phase, way route, out *http.Request, mask registries.Mask) (*http.Response, error) {
	reply, err := p.transport().RoundTrip(out.WithContext(context.WithValue(out.Context(), routeKey{}, way)))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		g.note(way.Target, "its certificate did not pass this machine's check (a private authority belongs in SSL_CERT_FILE)", "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read from %s: %s", way.Target, mask.Text(err.Error())) // it may quote the reply
	}
	err = g.learn(p, way.Target)
	if err == nil && reply.StatusCode < http.StatusOK {
		err = fmt.Errorf("%s has switched to another protocol", way.Target)
	}
	if err == nil && mask != nil {
		err = mask.Reply(reply)
	}
	if err != nil {
		reply.Body.Close()
		return nil, err
	}
	return reply, nil
}

// ownHop are the headers that describe one connection, and say nothing of the next.
var ownHop = []string{"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Transfer-Encoding", "Trailer", "Upgrade", "Alt-Svc"}

func relay(w http.ResponseWriter, reply *http.Response) {
	w.Header()["Content-Type"] = nil // or the server would guess one
	maps.Copy(w.Header(), reply.Header)
	for _, name := range ownHop {
		w.Header().Del(name)
	}
	w.WriteHeader(reply.StatusCode)
	if _, err := io.Copy(flushing{w}, reply.Body); err != nil {
		panic(http.ErrAbortHandler) // so that a part cannot pass for the whole
	}
}

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
