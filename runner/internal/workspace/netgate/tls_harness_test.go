package netgate

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
)

// newTLSHarness has origin answer for every name, with TLS on all ports but 80. Its authority is a private one that the gate was told of.
func newTLSHarness(t testing.TB, origin http.HandlerFunc, logins ...registries.Login) *harness {
	h, private := newHarness(t, origin, logins...), newAuthority()
	secure := httptest.NewUnstartedServer(h.origin.Config.Handler)
	secure.Config.ErrorLog = silentLog()
	secure.Listener = tls.NewListener(secure.Listener, &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		target, _ := hosts.ParseTarget(cmp.Or(hello.ServerName, "192.0.2.1"), "443")
		return private.certificateFor(target)
	}})
	secure.Start()
	t.Cleanup(func() {
		h.Close()
		secure.Close()
	})
	h.roots.pool.AddCert(private.own)
	h.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		h.note("dial " + address)
		if strings.HasSuffix(address, ":80") {
			return net.Dial("tcp", h.origin.Listener.Addr().String())
		}
		return net.Dial("tcp", secure.Listener.Addr().String())
	}
	return h
}

// client is a program in the sandbox that trusts only the gate, and has the gate as its proxy.
func (h *harness) client(http2 bool) *http.Client {
	trusted := x509.NewCertPool()
	trusted.AddCert(h.authority().own)
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: "gate.example.com"}), ForceAttemptHTTP2: http2,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			conn, err := h.session.Open()
			return conn, err
		},
		TLSClientConfig: &tls.Config{RootCAs: trusted}}
	h.t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

// do takes headers as "Name: value".
func (h *harness) do(client *http.Client, method, address, body string, headers ...string) (*http.Response, string) {
	h.t.Helper()
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	h.must(err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	reply, err := client.Do(request)
	h.must(err)
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	h.must(err)
	return reply, string(content)
}

func loginsFor(t testing.TB, secret string, names ...string) registries.Logins {
	var settings config.Config
	for _, name := range names {
		settings.Registries = append(settings.Registries, config.Registry{Host: name, Secret: "SUREHAND_SECRET_A"})
	}
	logins, err := registries.Read(settings, func(string) string { return secret })
	if err != nil {
		t.Fatal(err)
	}
	return logins
}
