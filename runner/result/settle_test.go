package result

import "testing"

func TestSettle(t *testing.T) {
	green, red, files := &Check{}, &Check{ExitCode: 1}, []File{{Path: "a.go"}}
	fixed := &Tests{Fixed: []string{"a::TestA"}}
	for name, c := range map[string]struct {
		given   Result
		outcome Outcome
		proof   Proof
	}{
		"no check":                 {Result{Changed: files, Outcome: Pass, Proof: Proven}, NotChecked, ""},
		"red":                      {Result{Changed: files, Baseline: red, Check: red, Tests: fixed}, Fail, ""},
		"green before and after":   {Result{Changed: files, Baseline: green, Check: green}, Pass, Unproven},
		"an old test is fixed":     {Result{Changed: files, Baseline: red, Check: green, Tests: fixed}, Pass, Proven},
		"a new test needs it":      {Result{Changed: files, Baseline: green, Check: green, Tests: fixed, Evidence: &Evidence{OldCode: red}}, Pass, Proven},
		"by exit code":             {Result{Changed: files, Baseline: red, Check: green, Evidence: &Evidence{ByExitCode: true}}, Pass, Proven},
		"fixed, but no run failed": {Result{Changed: files, Baseline: green, Check: green, Tests: fixed, Evidence: &Evidence{OldCode: green}}, Pass, Unproven},
		"only setup failed":        {Result{Changed: files, Check: green, Evidence: &Evidence{OldCode: &Check{SetupFailed: true}, ByExitCode: true}}, Pass, Unproven},
		"only a flaky test failed": {Result{Changed: files, Baseline: red, Check: green, Tests: &Tests{Flaky: fixed.Fixed}}, Pass, Unproven},
		"the old tests fail":       {Result{Changed: files, Baseline: red, Check: green, Tests: fixed, Evidence: &Evidence{OldTests: red}}, NotChecked, TestsChanged},
		"a test is lost":           {Result{Changed: files, Check: green, Tests: &Tests{Lost: fixed.Fixed}}, NotChecked, TestsChanged},
		"a doubt":                  {Result{Changed: files, Check: green, Evidence: &Evidence{Doubts: []string{"why"}}}, NotChecked, TestsChanged},
		"no change":                {Result{Baseline: green, Check: green}, NotChecked, ""},
		"verify with no change":    {Result{Check: green, Verify: &Verification{}}, Pass, ""},
		"partial lowers":           {Result{Changed: files, Baseline: red, Check: green, Tests: fixed, Finish: &Finish{Status: Partial}}, NotChecked, ""},
		"blocked hides no failure": {Result{Changed: files, Check: red, Finish: &Finish{Status: Blocked}}, Fail, ""},
		"done raises nothing":      {Result{Changed: files, Finish: &Finish{Status: Done}}, NotChecked, ""},
	} {
		c.given.Settle()
		if c.given.Outcome != c.outcome || c.given.Proof != c.proof {
			t.Errorf("%s: got %q %q, want %q %q", name, c.given.Outcome, c.given.Proof, c.outcome, c.proof)
		}
	}
}
