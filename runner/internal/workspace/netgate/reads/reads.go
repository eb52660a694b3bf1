// Package reads tells an HTTP request that only reads from any other.
package reads

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A Write is a request that is no read.
type Write struct {
	// What is one of a few fixed phrases, so that nothing of the request reaches a report.
	What string
	// Routine means that a package manager sends it unasked, and carries on without an answer.
	Routine bool
}

// passed are the only headers that go on. A credential or a method can have any name, so a list of those would have gaps.
var passed = []string{"Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "User-Agent", "Range", "Cache-Control", "Pragma",
	"If-Match", "If-Modified-Since", "If-None-Match", "If-Range", "If-Unmodified-Since",
	"Origin", "Access-Control-Request-Method", "Access-Control-Request-Headers", "Git-Protocol", "X-Github-Api-Version"}

// Rebuild makes a new request to origin, of those parts of r that a read needs. If r is no read, it says what r is.
func Rebuild(r *http.Request, origin url.URL) (*http.Request, *Write) {
	if what := disguise(r); what != "" {
		return nil, &Write{What: what}
	}
	origin.Path, origin.RawPath, origin.RawQuery, origin.ForceQuery = r.URL.Path, r.URL.RawPath, r.URL.RawQuery, r.URL.ForceQuery
	out := (&http.Request{Method: r.Method, URL: &origin, Header: http.Header{}}).WithContext(r.Context())
	for _, name := range passed {
		if values := r.Header[name]; values != nil {
			out.Header[name] = values
		}
	}
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		if n, _ := io.ReadFull(r.Body, make([]byte, 1)); n > 0 {
			return nil, &Write{What: "a " + r.Method + " with a body"}
		}
		return out, nil
	case http.MethodPost:
		body, kind := gitRead(r)
		if body == nil {
			return nil, &Write{What: "a write (POST)", Routine: isRoutine(r)}
		}
		out.Header.Set("Content-Type", kind)
		out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return out, nil
	case http.MethodPut, http.MethodPatch, http.MethodDelete:
		return nil, &Write{What: "a write (" + r.Method + ")"}
	}
	return nil, &Write{What: "a method that is no read"}
}

// disguise names what makes a request more than its method says, or is "".
func disguise(r *http.Request) string {
	// Java offers these with each plain request, and does without.
	if wanted := r.Header.Get("Upgrade"); wanted != "" && wanted != "h2c" && !strings.HasPrefix(wanted, "TLS/") {
		return "an upgrade, such as to a WebSocket"
	}
	var names []string
	for name := range r.Header {
		names = append(names, name)
	}
	for pair := range strings.FieldsFuncSeq(r.URL.RawQuery, func(c rune) bool { return c == '&' || c == ';' }) {
		if pair == "service=git-receive-pack" {
			return "a git push"
		}
		escaped, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(escaped) // a server finds no such name in what does not decode
		names = append(names, name)
	}
	if slices.ContainsFunc(names, overridesMethod) {
		return "a request that overrides its method"
	}
	return ""
}

// overridesMethod allows for servers that take _method, .method and $httpMethod alike. A bare method is an ordinary parameter.
func overridesMethod(name string) bool {
	letters := strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
	return letters == "method" && len(name) > len(letters) ||
		slices.Contains([]string{"httpmethod", "httpmethodoverride", "methodoverride"}, strings.TrimPrefix(letters, "x"))
}

// isRoutine knows npm's audit, and Composer's audit and its count of downloads.
func isRoutine(r *http.Request) bool {
	return strings.Contains(r.URL.Path, "/-/npm/v1/security/") ||
		strings.HasPrefix(r.UserAgent(), "Composer/") && (r.URL.Path == "/downloads/" || r.URL.Path == "/api/security-advisories/")
}
