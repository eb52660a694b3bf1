package netgate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// MethodMay asks whether a host is allowed. Nothing is looked up or sent for it.
const MethodMay = "MAY"

func (g *Gate) handle(w http.ResponseWriter, r *http.Request) {
	t, err := requestTarget(r)
	if err != nil {
		reject(w, r, http.StatusBadRequest, err)
		return
	}
	p := phaseOf(r)
	if r.Method == MethodMay {
		if err := g.admit(p, t); err != nil {
			reject(w, r, http.StatusForbidden, err)
		}
		return
	}
	opened, err := g.connect(r.Context(), p, t, r.URL.Scheme == "http")
	upstream := opened.Conn
	if _, refused := errors.AsType[refusal](err); refused {
		reject(w, r, http.StatusForbidden, err)
		return
	} else if err != nil {
		reject(w, r, http.StatusBadGateway, err)
		return
	}
	if !p.adopt(upstream) {
		return
	}
	defer p.forget(upstream)
	defer upstream.Close()
	if r.Method == http.MethodConnect {
		tunnel(w, upstream)
	} else {
		forward(w, r, opened)
	}
}

func requestTarget(r *http.Request) (hosts.Target, error) {
	port := r.URL.Port()
	switch {
	case r.Method == http.MethodConnect:
	case r.URL.Scheme == "http":
		port = cmp.Or(port, "80")
	case r.URL.Scheme == "https":
		port = cmp.Or(port, "443")
	default:
		return hosts.Target{}, errors.New("this is a proxy: send CONNECT, or a request for a full http or https URL")
	}
	return hosts.ParseTarget(r.URL.Hostname(), port)
}

func phaseOf(r *http.Request) *phase { return r.Context().Value(phaseKey{}).(*phase) }

func reject(w http.ResponseWriter, r *http.Request, status int, reason error) {
	if phaseOf(r).ctx.Err() != nil {
		panic(http.ErrAbortHandler) // the policy has ended, and its connections with it
	}
	// Without this, the server would wait for the request's body before it answers.
	w.Header().Set("Connection", "close")
	http.Error(w, "surehand: "+reason.Error(), status)
}

func tunnel(w http.ResponseWriter, upstream net.Conn) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		Splice(client, io.MultiReader(early, client), upstream)
	}
}

// Splice joins a client, which sends sent, to a server, until the server hangs up.
func Splice(client io.Writer, sent io.Reader, server net.Conn) {
	defer server.Close()
	go func() {
		_, err := io.Copy(server, sent)
		// A client that has finished sending may still be waiting for its answer.
		if tcp, ok := server.(interface{ CloseWrite() error }); err != nil || !ok || tcp.CloseWrite() != nil {
			server.Close()
		}
	}()
	_, _ = io.Copy(client, server)
}

// forward sends one request over upstream, so it is never retried, and follows no redirect.
func forward(w http.ResponseWriter, r *http.Request, upstream link) {
	proxy := httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL.RawQuery = pr.In.URL.RawQuery // ReverseProxy drops the parameters that it cannot parse
		},
		Transport: &http.Transport{
			DialContext:            func(context.Context, string, string) (net.Conn, error) { return upstream.Conn, nil },
			Proxy:                  http.ProxyURL(upstream.via),
			DisableKeepAlives:      true,
			DisableCompression:     true,
			MaxResponseHeaderBytes: 4 * maxHeaderBytes,
		},
		FlushInterval: -1,
		ErrorLog:      silentLog(),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { reject(w, r, http.StatusBadGateway, err) },
	}
	proxy.ServeHTTP(w, r)
}
