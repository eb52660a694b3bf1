package netgate

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// proxyFor returns nil for a target that this machine reaches directly. Its error does not quote the address, which can hold a password.
func (g *Gate) proxyFor(t hosts.Target, plain bool) (*url.URL, error) {
	u := &url.URL{Scheme: "https", Host: t.HostPort()}
	if plain || t.Port == 80 {
		u.Scheme = "http"
	}
	via, err := g.upstream(u)
	if err != nil || via != nil && via.Scheme != "http" && via.Scheme != "https" {
		return nil, fmt.Errorf("%s_PROXY on this machine must be an http:// or https:// address", strings.ToUpper(u.Scheme))
	}
	return via, nil
}

// exempt reports whether NO_PROXY lists an address.
func (g *Gate) exempt(t hosts.Target, plain bool) bool {
	via, err := g.proxyFor(t, plain)
	return via == nil && err == nil
}

type routeKey struct{}

// newTransport sends each request by the route in its context. It speaks HTTP/1.1, where a slow client slows the server and fills no buffer.
func (g *Gate) newTransport(p *phase) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return g.connect(ctx, p, ctx.Value(routeKey{}).(route))
		},
		Proxy: func(r *http.Request) (*url.URL, error) {
			if way := r.Context().Value(routeKey{}).(route); way.via != nil && way.through.Port == 0 {
				return &url.URL{Scheme: "http", Host: way.via.Host, User: way.via.User}, nil // connect adds TLS, if the proxy has it
			}
			return nil, nil
		},
		TLSClientConfig:        &tls.Config{RootCAs: g.roots.all()},
		TLSHandshakeTimeout:    headerTimeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 4 * maxHeaderBytes,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdle,
		IdleConnTimeout:        idleTimeout,
	}
}

// dialThrough connects to the machine's proxy, and has it open a tunnel to t unless that is zero.
func (g *Gate) dialThrough(ctx context.Context, via *url.URL, t hosts.Target) (net.Conn, error) {
	conn, err := g.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), map[string]string{"http": "80", "https": "443"}[via.Scheme])))
	if err != nil {
		return nil, fmt.Errorf("this machine's proxy does not answer: %w", err)
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname(), RootCAs: g.roots.all()})
	}
	if t.Port == 0 {
		return conn, nil
	}
	ctx, cancel := context.WithTimeout(ctx, headerTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.HostPort()}, Host: t.HostPort(), Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = request.Write(conn) // reading the answer fails too
	in := bufio.NewReader(conn)
	response, err := http.ReadResponse(in, request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("this machine's proxy opened no tunnel: %w", err)
	}
	if in.Buffered() > 0 {
		conn = ReadAhead{conn, in} // the server has spoken before its client
	}
	return conn, nil
}

// ReadAhead is a connection that is read through In, which may hold what came before.
type ReadAhead struct {
	net.Conn
	In io.Reader
}

func (r ReadAhead) Read(p []byte) (int, error) { return r.In.Read(p) }
