package jobtime

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
)

func budget(minutes, check float64) config.Config {
	return config.Config{Budget: config.Budget{Minutes: minutes, CheckMinutes: check}}.WithDefaults()
}

func TestALegEndsBeforeItsJob(t *testing.T) {
	const computed = "timeout-minutes: '${{ fromJSON(needs.admit.outputs.timeout-minutes) }}'"
	for _, c := range []struct {
		job, step            string
		minutes, check, want float64
	}{
		{"runs-on: ubuntu-latest, timeout-minutes: 60", "", 45, 10, 45},
		{"runs-on: ubuntu-latest, timeout-minutes: 60", "", 45, 0, 45},
		{"runs-on: ubuntu-latest, timeout-minutes: 60", "", 90, 10, 45},
		{"runs-on: ubuntu-latest, timeout-minutes: '60'", "", 45, 20, 35},
		{"runs-on: ubuntu-latest, timeout-minutes: '${{ 60 }}'", "", 45, 90, 30},
		{"runs-on: ubuntu-latest, timeout-minutes: 200", "timeout-minutes: 40", 90, 10, 25},
		{"runs-on: ubuntu-latest, timeout-minutes: 1000", "", 600, 10, 345},
		{"runs-on: ubuntu-latest, " + computed, "", 90, 10, 90},
		{"runs-on: ubuntu-latest, " + computed, "", 600, 10, 345},
		{"runs-on: [self-hosted, linux], " + computed, "", 600, 10, 600},
		{"runs-on: {group: large}", "", 600, 10, 345},
		{"not: [yaml", "", 600, 10, 345},
	} {
		job := Read("jobs: {other: {timeout-minutes: 1, steps: [{run: x}]}, agent: {" + c.job + ", steps: [{with: {step: Run}, " + c.step + "}]}}")
		got := c.minutes
		if short := job.Fit(budget(c.minutes, c.check)); short != nil {
			got = short.Minutes
		}
		if got != c.want {
			t.Errorf("%+v: the leg gets %g minutes", c, got)
		}
	}
}

func TestTheTimeoutHasRoomForTheBudget(t *testing.T) {
	for _, settings := range []config.Config{budget(0.01, 0.01), budget(90, 0), budget(90, 10), budget(600, 120)} {
		for _, settings.Preset = range []string{"default", "strict"} {
			if short := (Job{Timeout: float64(Timeout(settings)), SelfHosted: true}).Fit(settings); short != nil {
				t.Error(short.Cause)
			}
		}
	}
}
