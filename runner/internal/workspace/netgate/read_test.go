package netgate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func TestAReadHostIsOnlyRead(t *testing.T) {
	for name, scheme := range map[string]string{"HTTP/1.1": "https", "HTTP/2.0": "https", "plain": "http"} {
		t.Run(name, func(t *testing.T) {
			h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet {
					t.Errorf("the server got a %s", r.Method)
				}
				fmt.Fprint(w, r.Host, r.RequestURI, slices.Sorted(maps.Keys(r.Header)))
			})
			h.SetPolicy(Policy{Read: []string{"example.com"}, Hold: cleared})
			client, address := h.client(name == "HTTP/2.0"), scheme+"://me:word@example.com/@scope%2Fname?a=1;b"
			for range 3 {
				reply, saw := h.do(client, "GET", address, "", "Cookie: a=b", "Private-Token: c", "Accept: text/plain")
				if want := "example.com/@scope%2Fname?a=1;b[Accept Accept-Encoding User-Agent]"; saw != want || name != "plain" && reply.Proto != name {
					t.Errorf("over %s the server saw %q, want %q", reply.Proto, saw, want)
				}
			}
			if scheme == "https" {
				h.wantEvents("lookup example.com", "dial 192.0.2.1:443") // both connections were kept
			}
			const allow = "network: {effect: [example.com], read: [example.com]}"
			for range 2 {
				if reply, told := h.do(client, "PUT", address, strings.Repeat("x", 1<<20)); reply.StatusCode != 403 || !strings.HasSuffix(told, allow+"\n") {
					t.Errorf("a write gets %d %q", reply.StatusCode, told)
				}
			}
			if reply, _ := h.do(client, "POST", scheme+"://example.com/-/npm/v1/security/advisories/bulk", "{}"); reply.StatusCode != 403 {
				t.Errorf("an audit gets %d", reply.StatusCode)
			}
			if got, want := h.Refused(), (result.RefusedHost{Host: "example.com", Count: 2, Allow: allow, What: "a write (PUT)"}); len(got) != 1 || got[0] != want {
				t.Errorf("Refused = %v, want %v", got, want)
			}
		})
	}
}

func TestSetupAndChecksOnlyReadAndAreOfferedNoLine(t *testing.T) {
	h := newTLSHarness(t, nil)
	h.SetPolicy(Policy{Open: true})
	reply, _ := h.do(h.client(false), "POST", "https://example.com/", "source")
	if refused := h.Refused(); reply.StatusCode != 403 || len(refused) != 1 || refused[0].Allow != "" || len(h.Used()) > 0 {
		t.Errorf("got %d, with %v refused and %v used", reply.StatusCode, refused, h.Used())
	}
}

func TestAnEntryInBothListsIsHeldForTheAgentAndReadByTheRest(t *testing.T) {
	h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Method) })
	policy := Policy{Open: true, Read: []string{"example.com", "*.example.com"}, Effect: []string{"example.com", "staging.example.com"}}
	h.SetPolicy(policy)
	const post = "POST http://example.com/ HTTP/1.1\r\nHost: example.com"
	h.want(200, get("http://example.com/"))
	h.want(403, post)
	h.want(403, connectTo("staging.example.com:443")) // a wildcard is another entry
	if refused := h.Refused(); len(refused) != 2 || !strings.Contains(refused[1].What, "network.read too") {
		t.Errorf("Refused = %v", refused)
	}
	policy.Hold = func(_ context.Context, host string) error { h.note("held " + host); return nil }
	h.SetPolicy(policy)
	if h.want(200, post); !slices.Contains(h.events, "held example.com") {
		t.Errorf("events = %q", h.events)
	}
}

func TestRefusedHostsDoNotCrowdOutAWrite(t *testing.T) {
	h := newHarness(t, nil)
	h.SetPolicy(read("example.com"))
	for i := range maxRefusedHosts + 1 {
		h.want(403, connectTo(fmt.Sprintf("h%d.example.com:443", i)))
	}
	h.want(403, "DELETE http://example.com/ HTTP/1.1\r\nHost: example.com")
	if refused := h.Refused(); len(refused) != maxRefusedHosts+1 || !strings.Contains(refused[maxRefusedHosts].What, "DELETE") {
		t.Errorf("Refused = %v", refused)
	}
}

func TestATunnelToAReadHostCarriesNothingElse(t *testing.T) {
	h := newTLSHarness(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the server got %s %s", r.Method, r.Host) })
	h.SetPolicy(read("example.com", "docs.example.com"))
	tunnel := func(address string) stream {
		s := h.open()
		h.ask(s, connectTo(address))
		return s
	}
	for _, host := range []string{"docs.example.com", "example.com:8443"} {
		for _, http2 := range []bool{false, true} {
			if reply, _ := h.do(h.client(http2), "GET", "https://example.com/", "", "Host: "+host); reply.StatusCode != 403 {
				t.Errorf("the Host %s gets %d", host, reply.StatusCode)
			}
		}
	}
	if tls.Client(tunnel("example.com:443"), &tls.Config{ServerName: "docs.example.com", InsecureSkipVerify: true}).Handshake() == nil {
		t.Error("a handshake for another name succeeds")
	}
	for _, request := range []string{"POST / HTTP/1.1\r\nHost: example.com", "GET http://docs.example.com/ HTTP/1.1\r\nHost: example.com", connectTo("example.com:80")} {
		if status, _ := h.ask(tunnel("example.com:80"), request); status != 403 {
			t.Errorf("%q gets %d", request, status)
		}
	}
	for address, hello := range map[string]string{"example.com:22": "SSH-2.0-x\r\n", "example.com:5432": "\x00\x00\x00\x08"} {
		s := tunnel(address)
		fmt.Fprint(s, hello)
		if rest, err := io.ReadAll(s.in); err != nil || len(rest) > 0 || !strings.Contains(fmt.Sprint(h.Refused()), address) {
			t.Errorf("%s: read %q, %v; refused are %v", address, rest, err, h.Refused())
		}
	}
}

func TestTheServersCertificateIsChecked(t *testing.T) {
	h := newTLSHarness(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }, loginsFor(t, "a-planted-token", "example.com")...)
	h.SetPolicy(read("192.0.2.9"))
	untrusted := func(address string) {
		if reply, told := h.do(h.client(false), "GET", address, ""); reply.StatusCode != 502 || !strings.Contains(told, "x509") {
			t.Errorf("%s gets %d %q", address, reply.StatusCode, told)
		}
	}
	untrusted("https://192.0.2.9/") // it has another address's
	h.roots.pool = x509.NewCertPool()
	h.SetPolicy(Policy{})
	untrusted("https://example.com/")
	if refused := h.Refused(); len(refused) != 2 || !strings.Contains(refused[1].What, "SSL_CERT_FILE") {
		t.Errorf("Refused = %v", refused)
	}
}

func TestAnEffectHostKeepsItsOwnTLSAndTakesWrites(t *testing.T) {
	h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Method, r.Header["Authorization"]) })
	h.SetPolicy(Policy{Effect: []string{"example.com"}, Hold: cleared})
	client := h.client(false)
	client.Transport.(*http.Transport).TLSClientConfig.RootCAs = h.roots.all()
	if _, saw := h.do(client, "POST", "https://example.com/", "x", "Authorization: own"); saw != "POST[own]" {
		t.Errorf("the server saw %q", saw)
	}
}

func TestAReplyStreamsAndABrokenOneStaysBroken(t *testing.T) {
	goOn := make(chan bool)
	h := newTLSHarness(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(flushing{w}, "first")
		<-goOn
		panic(http.ErrAbortHandler)
	})
	h.SetPolicy(read("example.com"))
	reply, err := h.client(false).Get("https://example.com/")
	h.must(err)
	defer reply.Body.Close()
	_, err = io.ReadFull(reply.Body, make([]byte, len("first")))
	close(goOn)
	h.must(err)
	if _, err := io.ReadAll(reply.Body); err == nil {
		t.Error("the reply seems whole")
	}
}

// BenchmarkDownload has the client, the gate and the server in one process. A tunnel is what an effect host gets.
func BenchmarkDownload(b *testing.B) {
	for _, size := range []int{4 << 10, 64 << 20} {
		for _, way := range []string{"tunnel", "read", "registry"} {
			b.Run(fmt.Sprintf("%dKiB/%s", size>>10, way), func(b *testing.B) {
				content := []byte(strings.Repeat("0123456789abcdef", size/16))
				h := newTLSHarness(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) },
					loginsFor(b, "me:a-planted-password", "staging.example.com")...)
				h.SetPolicy(Policy{Read: []string{"example.com"}, Effect: []string{"docs.example.com"}, Hold: cleared})
				client, host := h.client(false), map[string]string{"tunnel": "docs.", "registry": "staging."}[way]
				if way == "tunnel" {
					client.Transport.(*http.Transport).TLSClientConfig.RootCAs = h.roots.all()
				}
				b.SetBytes(int64(size))
				for b.Loop() {
					reply, err := client.Get("https://" + host + "example.com/")
					h.must(err)
					if n, err := io.Copy(io.Discard, reply.Body); err != nil || n != int64(size) {
						b.Fatal(n, err)
					}
					reply.Body.Close()
				}
			})
		}
	}
}
