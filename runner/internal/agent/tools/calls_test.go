package tools

import (
	"testing"
	"time"
)

func TestACommandHasTimeForTheSuite(t *testing.T) {
	for _, c := range []struct{ asked, took, limit, want time.Duration }{
		{0, 0, 10, 2}, {0, 8, 24, 16}, {1, 8, 24, 1}, {100, 0, 10, 30}, {100, 20, 60, 60}, {0, 40, 45, 45},
	} {
		call := Invocation{Seconds: (c.asked * time.Minute).Seconds()}
		if got := call.Timeout(Suite{c.took * time.Minute, c.limit * time.Minute}); got != c.want*time.Minute {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
