package netgate

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

func TestTheMachinesProxyIsUsedWithinTheAddressRules(t *testing.T) {
	const proxy, basic = "dial proxy.example.com:3128", " Basic bWU6aHVudGVyMg=="
	for _, c := range []struct {
		request string
		status  int
		events  []string
	}{
		{connectTo("example.com:443"), 200, []string{"lookup example.com", proxy, "example.com:443" + basic}},
		{get("http://example.com/a"), 200, []string{"lookup example.com", proxy, "http://example.com/a" + basic}},
		{connectTo("unknown.example.com:443"), 200, []string{"lookup unknown.example.com", proxy, "unknown.example.com:443" + basic}},
		{connectTo("mixed.example.com:443"), 200, []string{"lookup mixed.example.com", proxy, "192.0.2.4:443" + basic}},
		{connectTo("banned.example.com:443"), 502, []string{"lookup banned.example.com", proxy, "banned.example.com:443" + basic}},
		{connectTo("docs.example.com:443"), 200, []string{"lookup docs.example.com", "dial 192.0.2.2:443"}},
		{connectTo("staging.example.com:443"), 200, []string{"lookup staging.example.com", "dial 192.0.2.3:443"}},
		{connectTo("internal.example.com:443"), 403, []string{"lookup internal.example.com"}},
		{connectTo("10.0.0.5:443"), 403, nil},
		{connectTo("wiki:443"), 502, []string{"lookup wiki"}},
		{connectTo("wiki.internal:443"), 502, []string{"lookup wiki.internal"}},
	} {
		var h *harness
		h = newHarness(t, func(w http.ResponseWriter, r *http.Request) {
			if r.RequestURI != "/inside" {
				h.note(fmt.Sprint(r.RequestURI, " ", r.Header.Get("Proxy-Authorization")))
			}
			if strings.HasPrefix(r.Host, "banned.") {
				w.WriteHeader(http.StatusForbidden)
			}
		})
		const address = "me:hunter2@proxy.example.com:3128"
		h.upstream = (&httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: "docs.example.com,192.0.2.3/32"}).ProxyFunc()
		h.SetPolicy(Policy{Open: true})
		if body := h.want(c.status, c.request); strings.Contains(body, "hunter2") {
			t.Errorf("the sandbox is told %q", body)
		}
		h.wantEvents(c.events...)
	}
}

func TestAskingAboutAHostSendsNothing(t *testing.T) {
	h := newHarness(t, nil)
	h.SetPolicy(Policy{Read: []string{"example.com"}})
	h.want(200, MethodMay+" https://example.com/ HTTP/1.1\r\nHost: gate")
	h.want(403, MethodMay+" https://docs.example.com/ HTTP/1.1\r\nHost: gate")
	h.wantEvents()
}
