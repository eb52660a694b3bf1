package netgate

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

const planted = "a-planted/token"

func TestASecretGoesOnlyToItsOwnHostOverTLS(t *testing.T) {
	h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Has-Secret", fmt.Sprint(strings.Contains(fmt.Sprint(r.Header), planted)))
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}, loginsFor(t, planted, "example.com", "staging.example.com:80")...)
	h.SetPolicy(Policy{Open: true})
	for address, want := range map[string]string{
		"https://example.com/":                               "true",
		"https://EXAMPLE.com.:443/":                          "true",
		"https://example.com:8443/":                          "false",
		"http://example.com/":                                "false",
		"http://staging.example.com/":                        "false",
		"https://docs.example.com/":                          "false",
		"https://example.com/?to=https://docs.example.com/":  "false",
		"https://example.com/?to=http://example.com/":        "false",
		"https://example.com/?to=https://example.com/within": "true",
	} {
		if reply, _ := h.do(h.client(true), "GET", address, "", "Authorization: Bearer own"); reply.Header.Get("Has-Secret") != want {
			t.Errorf("%s gets %d, and has the secret: %q", address, reply.StatusCode, reply.Header.Get("Has-Secret"))
		}
	}
	h.SetPolicy(Policy{Hold: cleared})
	h.want(403, connectTo("example.com:8443"))
	if reply, told := h.do(h.client(true), "PUT", "https://example.com/", "a package"); reply.StatusCode != 403 || strings.Contains(told, "effect") {
		t.Errorf("a write gets %d %q", reply.StatusCode, told)
	}
}

func TestAnEchoHandsNoSecretToTheSandbox(t *testing.T) {
	h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		echo := r.Header.Get("Authorization") + " " + password
		w.Header().Set("Echo", echo)
		w.Header().Set("Set-Cookie", "session=1")
		switch r.URL.Path {
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			defer packed.Close()
			fmt.Fprint(packed, echo)
		case "/malformed":
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, password+"\r\n\r\n")
		default:
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(echo))
		}
	}, loginsFor(t, "me:"+planted, "example.com")...)
	masked := "Basic " + strings.Repeat("*", 24) + " " + strings.Repeat("*", len(planted))
	for _, c := range []struct{ path, header, want string }{
		{"/", "Accept: */*", masked},
		{"/", "Range: bytes=6-10", masked},
		{"/gzip", "Accept-Encoding: br, gzip", masked},
		{"/gzip", "Accept-Encoding: br", "cannot be searched"},
		{"/malformed", "Accept: */*", `response "*****`},
	} {
		reply, got := h.do(h.client(false), "GET", "https://example.com"+c.path, "", c.header)
		if !strings.Contains(got, c.want) || strings.Contains(fmt.Sprint(reply.Header, got), planted) || len(reply.Cookies()) > 0 {
			t.Errorf("%s with %s gets %v %q", c.path, c.header, reply.Header, got)
		}
	}
}

func TestTheGateFetchesAnImageRegistrysTokenItself(t *testing.T) {
	for _, c := range []struct {
		logins []string
		status int
		want   string
	}{
		{nil, 200, "Bearer for-nobody"},
		{[]string{"docs.example.com"}, 200, "Bearer for-nobody"},
		{[]string{"example.com", "docs.example.com"}, 200, "Bearer ****** as me"},
	} {
		h := newTLSHarness(t, func(w http.ResponseWriter, r *http.Request) {
			user, _, known := r.BasicAuth()
			switch given := r.Header.Get("Authorization"); {
			case r.URL.RequestURI() == "/token?scope=repository%3Aapp%3Apull&service=images":
				fmt.Fprintf(w, `{"token": "for-%s"}`, map[bool]string{true: user, false: "nobody"}[known])
			case given == "Bearer for-me":
				fmt.Fprint(w, given, " as me")
			case strings.HasPrefix(given, "Bearer "):
				fmt.Fprint(w, given)
			default:
				w.Header().Set("WWW-Authenticate", `Bearer realm="https://docs.example.com/token",service="images",scope="repository:app:pull"`)
				w.WriteHeader(http.StatusUnauthorized)
			}
		}, loginsFor(t, "me:"+planted, c.logins...)...)
		h.SetPolicy(read("example.com", "docs.example.com"))
		if reply, got := h.do(h.client(false), "GET", "https://example.com/v2/app/manifests/1", "", "Authorization: Bearer own"); reply.StatusCode != c.status || got != c.want {
			t.Errorf("with logins for %v: %d %q, want %q", c.logins, reply.StatusCode, got, c.want)
		}
	}
}

func TestTheReportExplainsA401(t *testing.T) {
	h := newTLSHarness(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="https://staging.example.com/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	}, loginsFor(t, planted, "docs.example.com")...)
	h.SetPolicy(read("example.com"))
	h.do(h.client(false), "GET", "https://example.com/v2/", "")
	h.do(h.client(false), "GET", "https://example.com/", "", "Authorization: Bearer own")
	h.do(h.client(false), "GET", "https://docs.example.com/", "")
	const want = "[{staging.example.com 1 network: {read: [staging.example.com]} } " +
		"{example.com 1 registries: [{host: example.com, secret: SUREHAND_SECRET_NAME}] a credential from the sandbox, which is not passed on} " +
		"{docs.example.com 1  the registry did not accept SUREHAND_SECRET_A}]"
	if got := fmt.Sprint(h.Refused()); got != want {
		t.Errorf("Refused = %s", got)
	}
}
