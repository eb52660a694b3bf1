package netgate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func read(entries ...string) Policy { return Policy{Read: entries} }

func TestPolicy(t *testing.T) {
	open := Policy{Open: true}
	for _, c := range []struct {
		policy  Policy
		address string
		status  int
		events  string
	}{
		{Policy{}, "example.com:443", 403, ""},
		{read("example.com"), "example.com:81", 200, "lookup example.com,dial 192.0.2.1:81"},
		{read(" Example.COM. "), "EXAMPLE.com.:443", 200, "lookup example.com,dial 192.0.2.1:443"},
		{read("example.com"), "docs.example.com:443", 403, ""},
		{read("example.com:8443"), "example.com:8443", 200, "lookup example.com,dial 192.0.2.1:8443"},
		{read("example.com:8443"), "example.com:443", 403, ""},
		{read("*.example.com"), "docs.example.com:443", 200, "lookup docs.example.com,dial 192.0.2.2:443"},
		{read("*.example.com"), "example.com:443", 403, ""},
		{read("*.example.com"), "notexample.com:443", 403, ""},
		{read("*", "", "*."), "example.com:443", 403, ""},
		{read("192.0.2.0/24"), "example.com:443", 403, ""},
		{read("192.0.2.0/24"), "192.0.2.9:443", 200, "dial 192.0.2.9:443"},
		{read("[2001:DB8::1]:443"), "[2001:db8:0::1]:443", 200, "dial [2001:db8::1]:443"},
		{read("internal.example.com"), "internal.example.com:80", 403, "lookup internal.example.com"},
		{read("internal.example.com", "10.0.0.0/8"), "internal.example.com:80", 200, "lookup internal.example.com,dial 10.0.0.5:80"},
		{read("internal.example.com", "10.0.0.5:81"), "internal.example.com:80", 403, "lookup internal.example.com"},
		{read("localhost"), "localhost:81", 200, "lookup localhost,dial 127.0.0.1:81"},
		{read("localhost"), "127.0.0.1:81", 403, ""},
		{read("localhost", "loop.example.com"), "loop.example.com:81", 403, "lookup loop.example.com"},
		{open, "localhost:81", 403, "lookup localhost"},
		{open, "[::ffff:10.0.0.5]:80", 403, ""},
		{open, "nat64.example.com:80", 403, "lookup nat64.example.com"},
		{open, "mixed.example.com:80", 200, "lookup mixed.example.com,dial 192.0.2.4:80"},
		{open, "missing.example.com:80", 502, "lookup missing.example.com"},
		{Policy{Open: true, Read: []string{"example.com"}, Effect: []string{"example.com:80"}}, "example.com:80", 403, ""},
		{Policy{Open: true, Effect: []string{"192.0.2.1"}}, "example.com:80", 403, "lookup example.com"},
		{Policy{Open: true, Effect: []string{"192.0.2.1"}}, "[64:ff9b::c000:201]:80", 403, ""},
		{open, "2130706433:80", 400, ""},
		{open, "[fe80::1%25lo]:80", 400, ""},
		{open, "example.com", 400, ""},
		{open, "example.com:65536", 400, ""},
		{open, "*.example.com:80", 400, ""},
		{open, "example.com..:80", 400, ""},
		{open, strings.Repeat("a.", 130) + "com:80", 400, ""},
	} {
		t.Run(fmt.Sprintf("%.30s", c.address), func(t *testing.T) {
			h := newHarness(t, nil)
			h.SetPolicy(c.policy)
			h.want(c.status, connectTo(c.address))
			h.wantEvents(strings.FieldsFunc(c.events, func(r rune) bool { return r == ',' })...)
		})
	}
}

func TestSuggestedLineAllowsTheHost(t *testing.T) {
	for _, address := range []string{"docs.example.com:443", "example.com:8443", "10.0.0.5:80", "[::1]:443", "[fd00::1]:81", "localhost:81"} {
		h := newHarness(t, nil)
		reason := h.want(403, connectTo(address))
		line := h.Refused()[0].Allow
		if !strings.HasSuffix(reason, line+"\n") || strings.Count(reason, "\n") != 1 {
			t.Errorf("reason = %q, want one line ending in %q", reason, line)
		}
		var parsed struct{ Network config.Network }
		h.must(yaml.Unmarshal([]byte(line), &parsed))
		h.SetPolicy(read(parsed.Network.Read...))
		h.want(200, connectTo(address))
	}
}

func TestUsedAndRefused(t *testing.T) {
	h := newHarness(t, nil)
	h.SetPolicy(Policy{Open: true, Read: []string{"10.0.0.9"}})
	for _, address := range []string{"example.com:443", "Example.com.:80", "docs.example.com:8443", "10.0.0.9:80"} {
		h.want(200, connectTo(address))
	}
	h.want(502, connectTo("missing.example.com:80"))
	h.want(403, connectTo("internal.example.com:80"))
	h.SetPolicy(read("mixed.example.com"))
	h.want(200, connectTo("mixed.example.com:80"))
	h.want(403, connectTo("example.com:443"))
	h.want(403, get("http://example.com/"))

	if got, want := h.Used(), []string{"docs.example.com:8443", "example.com"}; !slices.Equal(got, want) {
		t.Errorf("Used = %q, want %q", got, want)
	}
	want := []result.RefusedHost{
		{Host: "internal.example.com", Count: 1, Allow: "network: {read: [10.0.0.5]}"},
		{Host: "example.com", Count: 2, Allow: "network: {read: [example.com]}"},
	}
	if got := h.Refused(); !slices.Equal(got, want) {
		t.Errorf("Refused = %v, want %v", got, want)
	}
}

func TestRememberedHostsAreBounded(t *testing.T) {
	h := newHarness(t, nil)
	h.SetPolicy(Policy{Open: true})
	for i := range maxUsedHosts + maxRefusedHosts + 1 {
		status := 200
		if i >= maxUsedHosts {
			status = 403
		}
		h.want(status, connectTo(fmt.Sprintf("example.com:%d", 1000+i)))
	}
	if used, refused := len(h.Used()), len(h.Refused()); used != maxUsedHosts || refused != maxRefusedHosts {
		t.Errorf("remembered %d used and %d refused hosts", used, refused)
	}
}

func TestEveryEffectRequestIsHeldFirst(t *testing.T) {
	h := newHarness(t, nil)
	verdicts := make(chan error, 3)
	verdicts <- nil
	verdicts <- nil
	verdicts <- errors.New("private detail")
	h.SetPolicy(Policy{Open: true, Effect: []string{"staging.example.com"}, Hold: func(_ context.Context, host string) error {
		h.note("hold " + host)
		return <-verdicts
	}})
	s := h.open()
	for _, want := range []int{200, 200, 403} {
		if status, body := h.ask(s, get("http://staging.example.com/")); status != want || strings.Contains(body, "private") {
			t.Errorf("got %d %q, want %d", status, body, want)
		}
	}
	hold, lookup, dial := "hold staging.example.com", "lookup staging.example.com", "dial 192.0.2.3:80"
	h.wantEvents(hold, lookup, dial, hold, lookup, dial, hold)
	if used := h.Used(); len(used) != 0 {
		t.Errorf("Used = %q, which would make an effect a read", used)
	}
}
