package verify

import (
	"strings"
	"testing"
)

func TestOnlyATaskAboutTheInstallAsksToMendIt(t *testing.T) {
	for task, want := range map[string]bool{
		"Fix the failing install": true, "`npm ci` fails on main.": true, "fix `npm ci`": true, "Repair the lockfile, please": true,
		"Hello.\r\nINSTALLATION IS BROKEN\r\n": true, "Can't install on Node 22": true, "Dependency conflict between a and b": true,
		"npm install --force fails": true, "The lock file is out of date": true,
		"Make the answer 42.": false, "Fix the install docs": false, "Run npm install, and the page fails": false, "Fix the build": false,
		"Steps: npm ci\nError: the total is wrong": false, "Update the dependencies": false, "Fix the typo in setup.md": false,
		"Fix the setup wizard's button": false, "The uninstall fails": false,
	} {
		if got := asksToMend(task, "npm ci"); got != want {
			t.Errorf("%q gave %v", task, got)
		}
	}
	if !asksToMend("Fix the build.", "npm run build") || asksToMend("Fix a bug", "(\xff[") {
		t.Error("the command's own words are misread")
	}
}

func TestTheCauseOutlastsPagesOfAdvice(t *testing.T) {
	cause := causeIn("fetching\nERROR: no version of left matches 9\n" + strings.Repeat("advice\n", 1000) + "giving up\n")
	if !strings.HasPrefix(cause, "ERROR: no version of left matches 9\n") || !strings.HasSuffix(cause, "giving up") || len(cause) > 2*tailBytes {
		t.Errorf("the cause is %q", cause)
	}
	if cause := causeIn("error: short\n"); cause != "error: short" {
		t.Errorf("the cause is %q", cause)
	}
}
