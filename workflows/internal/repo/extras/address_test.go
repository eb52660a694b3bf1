package extras

import (
	"net/url"
	"testing"
)

func TestOnlyTheJobsOwnServerCountsAsIt(t *testing.T) {
	const own = "https://example.com/o/lib.git"
	for written, want := range map[string]string{
		"../lib": own, "../../o/lib.git/": own, "git@example.com:o/lib.git": own, "ssh://git@ssh.example.com:443/o/lib": own,
		"git://example.com/o/lib": own, "http://me:word@WWW.Example.com/o/lib?x#y": own,
		"https://example.com.example.org/o/lib": "other https://example.com.example.org/o/lib",
		"https://example.com@example.org/o/lib": "other https://example.org/o/lib",
		"https://example.com:8443/o/lib":        "other https://example.com:8443/o/lib",
		"git@example.org:group/lib.git":         "other https://example.org/group/lib.git",
		"":                                      "none", "/srv/lib": "none", "lib": "none", "file:///srv/lib": "none", "ftp://example.com/o/lib": "none",
	} {
		got, onServer, err := resolve(written, "https://example.com/o/project", &url.URL{Scheme: "https", Host: "example.com"})
		if err != nil {
			got = "none"
		} else if !onServer {
			got = "other " + got
		}
		if got != want {
			t.Errorf("%q gives %q, not %q", written, got, want)
		}
	}
}
