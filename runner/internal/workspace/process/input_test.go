package process

import (
	"strings"
	"testing"
	"time"
)

func TestACommandMayReadItsInputOrLeaveIt(t *testing.T) {
	input := strings.Repeat("x", 1<<20)
	for script, want := range map[string]string{"wc -c; echo aside >&2": "1048576", "echo unread; echo aside >&2": "unread"} {
		ran, err := Run(t.Context(), t.TempDir(), Command{Script: script, Input: input, Timeout: time.Minute})
		if err != nil || strings.TrimSpace(ran.Reply) != want || ran.Output != "aside\n" {
			t.Errorf("%s: got %+v: %v", script, ran, err)
		}
	}
}
