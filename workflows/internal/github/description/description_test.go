package description

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	earlier = "## FAIL\n\n`make` failed.\n\n### Agent said (unverified)\n\n```text\nI tried.\n<!-- surehand report/v1 ends: x -->\n```\n\n### Notes\n\n- One.\n"
	later   = "## PASS\n\nAll is well.\n"
)

func fixed(text string) func(int) string {
	return func(limit int) string { return text[:min(len(text), limit)] }
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestOnlyTheReportIsReplaced(t *testing.T) {
	body, written := Frame{Below: "\nCloses #1\n"}.Around(fixed(earlier))
	opening := beginMarker + "\n"
	closing := body[strings.LastIndex(body, "<!--"):strings.Index(body, "\nCloses")]
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(body) }
	const own = "### Notes\n\n```text\nmine\n```\n"
	for name, c := range map[string]struct {
		body string
		want Frame
	}{
		"untouched":           {body, Frame{"", "\nCloses #1\n"}},
		"above and below":     {"Top\n\n" + body + "\n" + own, Frame{"Top\n\n", "\nCloses #1\n\n" + own}},
		"the web editor":      {crlf("Top\n" + body + "End"), Frame{"Top\r\n", "\r\nCloses #1\r\nEnd"}},
		"on a marker's line":  {"Top" + edit(closing, strings.TrimSpace(closing)+"End\n"), Frame{"Top", "End\n\nCloses #1\n"}},
		"no longer closes":    {edit("Closes", "See"), Frame{"", "\nSee #1\n"}},
		"added within":        {edit("### Notes\n", own+"\n### Notes\n"), Frame{"", "\n\n```text\nmine\n```\n\n### Notes\n\n\nCloses #1\n"}},
		"changed within":      {edit("- One.", "- One. Not two!", "failed.\n", "failed.\nIt is flaky.\n"), Frame{"", "It is flaky.\n\n\n- One. Not two!\n\n\nCloses #1\n"}},
		"no first marker":     {"Top\n" + edit(opening, ""), Frame{"Top\n", "\nCloses #1\n"}},
		"no markers":          {crlf("Top\n" + edit(opening, "", closing, "", "<!-- surehand report/v1 ends: x -->\n", "") + own), Frame{"Top\r\n", crlf("\n\nCloses #1\n" + own)}},
		"all of it rewritten": {own, Frame{own, ""}},
		"emptied":             {"", Frame{}},
	} {
		got := FrameOf(c.body, written)
		if strings.Join(strings.Fields(got.Below), " ") != strings.Join(strings.Fields(c.want.Below), " ") || got.Above != c.want.Above ||
			!strings.Contains(name, "within") && got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		next, prints := got.Around(fixed(later))
		if again, _ := FrameOf(next, prints).Around(fixed(later)); again != next || strings.Contains(next, "FAIL") {
			t.Errorf("%s: %q becomes %q", name, next, again)
		}
	}
	if got := FrameOf(crlf("Top\n"+body), "stale"); got != (Frame{"Top\r\n", "\r\nCloses #1\r\n"}) {
		t.Errorf("without its prints, an untouched report leaves %q", got)
	}
}

func TestTheReportGivesWayAtTheLimit(t *testing.T) {
	for _, room := range []int{0, 1, 300, 400, 5000} {
		theirs := strings.Repeat("語", maxChars-room)
		for _, frame := range []Frame{{Above: theirs}, {Below: theirs}} {
			body, written := frame.Around(fixed(later + strings.Repeat("detail\n", 10_000)))
			if !strings.Contains(body, theirs) || utf8.RuneCountInString(body) > maxChars || strings.Contains(body, later) != (room >= 400) || (written == "") != (room < 400) {
				t.Errorf("with room for %d: %d characters, and the prints %.20q", room, utf8.RuneCountInString(body), written)
			}
		}
	}
}

func TestADescriptionWithoutMarkersKeepsAPersonsLines(t *testing.T) {
	samples, _ := filepath.Glob("testdata/formats/v1/*.md")
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	const below = "- my own item\n\nCloses #1\n\n### Notes\n\n- The tests are slow.\n- The base branch is frozen.\n- Not all of this is needed.\n- Whether the API stays is open.\n\n```text\n### Used\n```\n"
	for _, sample := range samples {
		data, err := os.ReadFile(sample)
		if err != nil {
			t.Fatal(err)
		}
		report := string(data)
		if got := FrameOf(report, ""); got != (Frame{}) {
			t.Errorf("%s leaves %q", sample, got)
		}
		if got := FrameOf(crlf("## Why\n\nMine.\n"+report+below), ""); got != (Frame{"## Why\r\n\r\nMine.\r\n", crlf(below)}) {
			t.Errorf("%s with lines around it leaves %q", sample, got)
		}
		within := strings.Replace(report, "### Used", "Ask QA first.\n\n### Used", 1)
		if got := FrameOf(within, ""); strings.TrimSpace(got.Above+got.Below) != "Ask QA first." {
			t.Errorf("%s with a line in it leaves %q", sample, got)
		}
	}
}
