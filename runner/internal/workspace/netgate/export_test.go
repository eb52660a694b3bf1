//go:build ci

package netgate

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

// Before returns a gate for which origin is every server, and example.com a read host.
func Before(t *testing.T, origin http.HandlerFunc) *Gate {
	h := newTLSHarness(t, origin)
	h.SetPolicy(Policy{Read: []string{"example.com"}, Hold: cleared})
	return h.Gate
}

// BehindAProxy is Before with example.com as a registry, on a machine whose only way out is a proxy with a password.
func BehindAProxy(t *testing.T, origin http.HandlerFunc, secret string) *Gate {
	h := newTLSHarness(t, origin, loginsFor(t, secret, "example.com")...)
	toOrigin := h.dial
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := toOrigin(r.Context(), "tcp", r.Host)
		if err != nil || r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") == "" || r.Header.Get("Authorization") != "" {
			t.Errorf("the proxy was asked %s %s with %v (%v)", r.Method, r.Host, r.Header, err)
		} else if client := accept(w); client != nil {
			defer client.Close()
			Splice(client, client, server)
		}
	}))
	t.Cleanup(proxy.Close)
	via := &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String(), User: url.UserPassword("me", "for-the-proxy")}
	h.upstream = func(*url.URL) (*url.URL, error) { return via, nil }
	h.dial = func(_ context.Context, network, address string) (net.Conn, error) {
		if address != via.Host {
			return nil, fmt.Errorf("no route to %s", address)
		}
		return net.Dial(network, address)
	}
	h.SetPolicy(Policy{Hold: cleared})
	return h.Gate
}
