package description

import (
	"os"
	"strings"
	"testing"
)

func TestAStoredDescriptionWithMarkersOpens(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile("testdata/formats/v1/marked/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	body, written := read("description.md"), Prints(strings.TrimSpace(read("prints.txt")))
	for _, prints := range []Prints{written, "stale"} {
		if got := FrameOf(body, prints); got != (Frame{Below: "\nCloses #1\n"}) {
			t.Errorf("with the prints %.20q, it leaves %q", prints, got)
		}
	}
	got := FrameOf(strings.Replace(body, "### Used", "Ask QA first.\n\n### Used", 1), written)
	if left := strings.Join(strings.Fields(got.Above+got.Below), " "); left != "Ask QA first. Closes #1" {
		t.Errorf("with a line in it, it leaves %q", left)
	}
}
