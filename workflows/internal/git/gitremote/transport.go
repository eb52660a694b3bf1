package gitremote

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// ErrNotPublic means that a server which is not GitHub has an address that nobody has allowed.
var ErrNotPublic = errors.New("its address is not a public one")

func newConnections() *http.Transport {
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.ResponseHeaderTimeout = 2 * time.Minute
	return connections
}

// signer adds the token to requests for one server. Since it is added last, no redirect can take it to another.
type signer struct {
	server *url.URL
	token  string
	next   http.RoundTripper
}

func (s signer) RoundTrip(request *http.Request) (*http.Response, error) {
	to := request.URL
	if to.Scheme == s.server.Scheme && strings.EqualFold(to.Host, s.server.Host) && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth("x-access-token", s.token)
	}
	return s.next.RoundTrip(request)
}

// publicOnly keeps an address in a repository's file from reaching into the runner's own network.
type publicOnly struct{ direct, proxied *http.Transport }

func newPublicOnly(allowed hosts.Rules) publicOnly {
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err == nil && !hosts.IsPublic(to.Addr()) && !allowed.Match(hosts.Target{Addr: to.Addr().Unmap(), Port: to.Port()}) {
			return ErrNotPublic
		}
		return err
	}}
	p := publicOnly{newConnections(), newConnections()}
	p.direct.Proxy, p.direct.DialContext = nil, dialer.DialContext
	return p
}

func (p publicOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	switch proxy, err := p.proxied.Proxy(request); {
	case err != nil:
		return nil, err
	case proxy == nil:
		return p.direct.RoundTrip(request)
	case !hosts.IsPublicEntry(request.URL.Hostname()): // only the proxy learns the address
		return nil, ErrNotPublic
	}
	return p.proxied.RoundTrip(request)
}
