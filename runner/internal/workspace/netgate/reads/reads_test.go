package reads

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func packets(lines ...string) (body string) {
	for _, line := range lines {
		if !strings.HasPrefix(line, "000") {
			line = fmt.Sprintf("%04x%s\n", len(line)+5, line)
		}
		body += line
	}
	return body
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Comment = "the source"
	fmt.Fprint(w, content)
	w.Close()
	return packed.String()
}

func TestWhatCountsAsARead(t *testing.T) {
	const fetch, lfs, post = "Content-Type: " + fetchType, "Content-Type: " + lfsType + "; charset=utf-8", "a write (POST)"
	id := strings.Repeat("a", 64)
	v0 := packets("want "+id[:40]+" multi_ack_detailed side-band-64k agent=git/2.39.5", "deepen 1", "0000", "have "+id[:40], "done")
	v2 := packets("command=fetch", "agent=git/2.39.5", "object-format=sha1", "0001", "thin-pack", "filter blob:none", "want "+id[:40], "0000")
	batch := `{"operation":"download","objects":[{"oid":"` + id + `","size":1}]}`
	for _, c := range []struct{ request, headers, body, write, sent string }{
		{request: "HEAD /a"},
		{request: "OPTIONS /a?method=search"},
		{request: "GET /a", headers: "Upgrade: h2c"},
		{request: "GET /a.git/info/refs?service=git-upload-pack"},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: v0, sent: v0},
		{request: "POST /a.git/git-upload-pack", headers: fetch + "\nContent-Encoding: gzip", body: gzipped(v2), sent: v2},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: "0000", sent: "0000"},
		{request: "POST /a.git/info/lfs/objects/batch", headers: lfs, body: `{"more":"the source","Operation":"upload",` + batch[1:], sent: batch},

		{request: "GET /a", body: "x", write: "a GET with a body"},
		{request: "PATCH /a", write: "a write (PATCH)"},
		{request: "TRACE /a", write: "a method that is no read"},
		{request: "get /a", write: "a method that is no read"},
		{request: "GET /a", headers: "Upgrade: websocket", write: "an upgrade"},
		{request: "GET /a", headers: "X-HTTP-Method-Override: PUT", write: "overrides"},
		{request: "GET /a?b;%5Fmethod=DELETE", write: "overrides"},
		{request: "GET /a?$httpMethod=POST", write: "overrides"},
		{request: "GET /a.git/info/refs?service=git-receive-pack", write: "a git push"},
		{request: "POST /a.git/git-receive-pack", headers: fetch, body: v0, write: post},
		{request: "POST /a.git/git-upload-pack", body: v0, write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch, write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: v0 + "the source", write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: v0[:len(v0)-1], write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: packets("command=push", "0000"), write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch, body: packets("want a\nthe source"), write: post},
		{request: "POST /a.git/git-upload-pack", headers: fetch + "\nContent-Encoding: gzip", body: gzipped(strings.Repeat("0000", maxBodyBytes/4+1)), write: post},
		{request: "POST /a.git/git-upload-pack?action=delete", headers: fetch, body: v0, write: post},
		{request: "POST /delete;/git-upload-pack", headers: fetch, body: v0, write: post},
		{request: "POST /delete%3F/git-upload-pack", headers: fetch, body: v0, write: post},
		{request: "POST /a.git/info/lfs/objects/batch", headers: lfs, body: strings.Replace(batch, "download", "upload", 1), write: post},
		{request: "POST /a.git/info/lfs/objects/batch", headers: lfs, body: strings.Replace(batch, id, "the source", 1), write: post},
	} {
		method, target, _ := strings.Cut(c.request, " ")
		r := httptest.NewRequest(method, target, strings.NewReader(c.body))
		for header := range strings.Lines(c.headers) {
			name, value, _ := strings.Cut(strings.TrimSpace(header), ": ")
			r.Header.Set(name, value)
		}
		out, write := Rebuild(r, url.URL{Scheme: "https", Host: "example.com"})
		if write != nil || c.write != "" {
			if write == nil || c.write == "" || !strings.Contains(write.What, c.write) {
				t.Errorf("%s %.40q is %v, want %q", c.request, c.body, write, c.write)
			}
			continue
		}
		var sent []byte
		if out.Body != nil {
			sent, _ = io.ReadAll(out.Body)
		}
		if string(sent) != c.sent || out.URL.String() != "https://example.com"+target || out.Header.Get("Upgrade")+out.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s goes to %s with %v and %q", c.request, out.URL, out.Header, sent)
		}
	}
}
