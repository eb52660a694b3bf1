//go:build ci

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestHookRemembersAcrossALongSession(t *testing.T) {
	w := hookedWorld(t, "version: 1\ncontrols: [{name: few, tool_calls: 20}, {name: style, context: Use tabs.}]\n")
	contains(t, w.hook("claude-code", "prompt", promptEvent), "Use tabs.")
	for range 20 { // more entries than a hook reads back
		equal(t, "the reply within the budget", w.hook("claude-code", "before-tool", bashEvent("ls")), "")
	}
	equal(t, "the reply after a call", w.hook("claude-code", "after-tool", bashEvent("ls")), "")
	contains(t, w.hook("claude-code", "before-tool", bashEvent("ls")), "used up")
	id, shown := w.session()
	contains(t, shown, "Fix it.", id+"-21")
	contains(t, w.start("replay", id).wait(0).stdout.String(), "Calls: 21. With another verdict now: 0.")
}

func TestHookMeasuresOnlyWhenItMatters(t *testing.T) {
	w := hookedWorld(t, `version: 1
controls:
  - {name: frozen, block_commands: [make], when: {changed: [src]}}
  - {name: secrets, block_read: [.env], when: {changed: [src]}}
  - {name: docs, context: Mind the docs., when: {changed: [docs]}}
`)
	w.hook("claude-code", "prompt", promptEvent)
	equal(t, "the reply before a change", w.hook("claude-code", "before-tool", bashEvent("make")), "")
	w.write(tree{"src/a": "b\n"})
	contains(t, w.hook("claude-code", "before-tool", bashEvent("make")), `"deny"`, "frozen")

	w.setenv("PATH=" + t.TempDir()) // so any use of git fails
	read := toolEvent("Read", `{"file_path":"src/a"}`)
	equal(t, "the replies", w.hook("claude-code", "before-tool", bashEvent("go test"))+w.hook("claude-code", "before-tool", read)+w.hook("claude-code", "after-tool", read), "")
	contains(t, w.hook("claude-code", "before-tool", bashEvent("make")), `"deny"`, "git")
}

func TestReplayJudgesRecordedCalls(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	token := "ghp_" + "Zq7Lm2Xc9Vb4Nk8Rt1Yw6Hs3Df5Gj0PaUe2C"
	for _, event := range []string{
		bashEvent("npm publish"), bashEvent("git push"), bashEvent("touch ran; echo " + token),
		bashEvent("npm publish # " + strings.Repeat("long ", 4000)),
		fmt.Sprintf(`{"session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":"rm a"}}`, w.repo+"/src"),
	} {
		w.hook("claude-code", "before-tool", event)
	}
	id, _ := w.session()
	replay := func(flags ...string) string {
		printed := w.start(append([]string{"replay", id}, flags...)...).wait(0).stdout.String()
		return regexp.MustCompile(` +`).ReplaceAllString(printed, " ")
	}
	contains(t, replay(), "-1 blocked blocked", "-2 asked asked", "-3 passed on passed on", "-4 blocked not judged", "now: 0. Not judged: 1.")
	w.write(tree{"../new.yml": "version: 1\nprotect: [src]\ncontrols: [{name: own, run: touch ran, hooks: [before_tool]}]\n"})
	printed := replay("--config", filepath.Join(w.root, "new.yml"))
	contains(t, printed, "-1 blocked passed on", "-4 blocked not judged", "-5 passed on blocked", "src/a", "now: 3.", "as they were: own.", "[redacted]")
	lacks(t, printed, token)
	equal(t, "something ran", w.exists("ran"), false)
	must(t, os.Remove(filepath.Join(w.root, "new.yml")))
	contains(t, w.start("replay", id, "--config", "../new.yml").wait(2).stderr.String(), "new.yml")
}
