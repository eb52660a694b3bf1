package cite

import (
	"fmt"
	"strings"
	"testing"
)

func TestClaimsAreTheSentencesThatCite(t *testing.T) {
	isFile := func(path string) bool { return path == "Makefile" || path == "my notes.txt" }
	for answer, want := range map[string]string{
		"It is simple. Median sorts (stats.go:3-5). That is all.":     "[{Median sorts (stats.go:3-5). [stats.go:3-5]}]",
		"- One `./a/b.go:1`, two /repo/c.go:L2–L4.\r\n":               "[{One `./a/b.go:1`, two /repo/c.go:L2–L4. [a/b.go:1 c.go:2-4]}]",
		"Twice (a.go:3,98-99).":                                       "[{Twice (a.go:3,98-99). [a.go:3 a.go:98-99]}]",
		"It builds. Makefile:3":                                       "[{It builds. Makefile:3 [Makefile:3]}]",
		"See `my notes.txt:2` and [app/[id]/页.tsx:7].":                "[{See `my notes.txt:2` and [app/[id]/页.tsx:7]. [my notes.txt:2 app/[id]/页.tsx:7]}]",
		"At 12:30, localhost:80, 127.0.0.1:80, https://example.com:8": "[]",
		"```\nmain.go:9 panic\n```":                                   "[]",
	} {
		if got := fmt.Sprint(Claims(answer, "/repo", isFile)); got != want {
			t.Errorf("%q gives %s, want %s", answer, got, want)
		}
	}
}

func TestAClaimPastTheLimitKeepsNoCitation(t *testing.T) {
	claims := Claims(strings.Repeat("a.go:1\n", maxCitations+1), "/repo", nil)
	if len(claims[maxCitations-1].Citations) != 1 || claims[maxCitations].Citations != nil {
		t.Errorf("the last two are %v", claims[maxCitations-1:])
	}
}
