package config

import (
	"testing"
	"time"
)

func TestACheckGetsTimeByItsBaseline(t *testing.T) {
	for _, c := range []struct {
		set            float64
		measured, want time.Duration
		passed         bool
	}{{0, 0, 30, false}, {0, 1, 30, false}, {0, 1, 10, true}, {0, 12, 36, true}, {0, 50, 90, true}, {5, 12, 5, true}, {200, 0, 200, false}} {
		if got := (Budget{CheckMinutes: c.set}).CheckTime(c.measured*time.Minute, c.passed); got != c.want*time.Minute {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestHunkTime(t *testing.T) {
	for text, want := range map[string]time.Duration{"accept: make": 2 * time.Minute, "budget: {hunk_minutes: 0}": 0, "budget: {hunk_minutes: 0.5}": 30 * time.Second} {
		c, err := Parse("surehand.yml", []byte(text))
		if got := c.WithDefaults().Budget.HunkTime(); err != nil || got != want {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}
