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
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// A link is an open connection for a target. via is set if it ends at the machine's proxy, which wants whole requests.
type link struct {
	net.Conn
	via *url.URL
}

// privateEndings are those of names that no public server has.
var privateEndings = []string{".localhost", ".local", ".localdomain", ".internal", ".intranet", ".corp", ".home", ".lan", ".arpa"}

func looksPrivate(name string) bool {
	return !strings.Contains(name, ".") || slices.ContainsFunc(privateEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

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

// dialThrough opens a tunnel to t, unless the request is plain: many proxies allow tunnels to port 443 alone.
func (g *Gate) dialThrough(ctx context.Context, via *url.URL, t hosts.Target, plain bool) (link, error) {
	conn, err := g.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), map[string]string{"http": "80", "https": "443"}[via.Scheme])))
	if err != nil {
		return link{}, fmt.Errorf("this machine's proxy does not answer: %w", err)
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	if plain {
		return link{conn, &url.URL{Scheme: "http", Host: via.Host, User: via.User}}, nil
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
		return link{}, fmt.Errorf("this machine's proxy opened no tunnel: %w", err)
	}
	if in.Buffered() > 0 {
		conn = ReadAhead{conn, in} // the server has spoken before its client
	}
	return link{Conn: conn}, nil
}

// ReadAhead is a connection that is read through In, which may hold what came before.
type ReadAhead struct {
	net.Conn
	In io.Reader
}

func (r ReadAhead) Read(p []byte) (int, error) { return r.In.Read(p) }
