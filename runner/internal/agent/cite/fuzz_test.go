package cite

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func FuzzClaims(f *testing.F) {
	f.Add("It is simple. Median sorts (stats.go:3-5,9). That is all.\n- One `./a b/c.go:1`, two /repo/c.go:L2–L4.")
	f.Add("It builds. Makefile:3\n```\nmain.go:9 panic\n```\nAt 12:30, https://example.com:8 and [app/[id]/页.tsx:7].")
	f.Add(strings.Repeat("a.go:1,2,3,4,5,6,7,8,9\n", 23))
	form := regexp.MustCompile(`^([^:\n]+):\d+(-\d+)?$`)
	isFile := func(path string) bool { return path == "Makefile" || path == "a b/c.go" }
	f.Fuzz(func(t *testing.T, answer string) {
		lookups, cited := 0, 0
		claims := Claims(answer, "/repo", func(path string) bool {
			lookups++
			return isFile(path)
		})
		for _, claim := range claims {
			if !strings.Contains(answer, claim.Text) || strings.Contains(claim.Text, "\n") {
				t.Errorf("%q is no sentence of %q", claim.Text, answer)
			}
			for i, citation := range claim.Citations {
				cited++
				if match := form.FindStringSubmatch(citation); match == nil || !strings.Contains(claim.Text, match[1]+":") || slices.Index(claim.Citations, citation) != i {
					t.Errorf("%q cites %q", claim.Text, claim.Citations)
				}
			}
		}
		if cited > maxCitations || lookups > maxCitations {
			t.Errorf("%d citations, after %d look-ups", cited, lookups)
		}
		clean := strings.TrimLeft(answer, "\uFEFF")
		want := Claims(clean, "/repo", isFile)
		if got := Claims("\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n\r\n"), "/repo", isFile); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %q, but %q with a byte order mark, CRLF and blank lines", clean, want, got)
		}
		if !strings.Contains(answer, "```") && Claims("```\n"+answer+"\n```", "/repo", isFile) != nil {
			t.Errorf("%q makes a claim from inside a code fence", answer)
		}
	})
}
