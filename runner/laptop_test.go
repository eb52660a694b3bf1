//go:build ci

package runner_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

const laptopRules = `version: 1
protect: [golden]
ask: {commands: [git push]}
controls:
  - {name: secrets, block_read: [.env]}
  - {name: release, block_commands: [npm publish], reason: CI publishes}
`

func hookedWorld(t testing.TB, settings string) *world {
	return newWorld(t, tree{".github/surehand.yml": settings, ".env": "hidden-value\n", "golden/a": "a\n", "src/a": "a\n"})
}

// hook sends one event to the binary, and returns its reply.
func (w *world) hook(runtime, kind, event string) string {
	w.t.Helper()
	cmd := exec.Command(programtest.Path(w.t), "hook", runtime, kind)
	cmd.Dir, cmd.Env, cmd.Stdin = w.repo, w.env, strings.NewReader(event)
	reply, err := cmd.Output()
	if err != nil {
		w.t.Errorf("hook %s %s: %v", runtime, kind, err)
	}
	return string(reply)
}

func toolEvent(tool, input string) string {
	return fmt.Sprintf(`{"session_id":"s","tool_name":%q,"tool_input":%s}`, tool, input)
}

func bashEvent(command string) string {
	return toolEvent("Bash", fmt.Sprintf(`{"command":%q}`, command))
}

const promptEvent, stopEvent = `{"session_id":"s","prompt":"Fix it."}`, `{"session_id":"s"}`

// session returns what `show` says of the one session.
func (w *world) session() (id, shown string) {
	id = strings.Fields(w.start("status").wait(0).stdout.String())[0]
	return id, w.start("show", id).wait(0).stdout.String()
}

func TestHookJudgesCalls(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	must(t, os.Symlink(".env", filepath.Join(w.repo, "link")))
	patch := "*** Begin Patch\n*** Add File: b\n+b\n*** Update File: golden/a\n@@\n-a\n+b\n*** End Patch\n"
	copilot := func(tool, input string) string {
		return fmt.Sprintf(`{"sessionId":"s","toolName":%q,"toolArgs":%q}`, tool, input)
	}
	for _, c := range []struct{ runtime, event, decision, why string }{
		{"claude-code", bashEvent("ls && cat golden/a"), "", ""},
		{"claude-code", toolEvent("Write", `{"file_path":"src/b","content":"b"}`), "", ""},
		{"claude-code", toolEvent("mcp__notes__add", `{"path":[1]}`), "", ""},
		{"Claude-Code", "\ufeff" + bashEvent("cd src && npm publish") + "\r\n", "deny", "CI publishes"},
		{"claude-code", bashEvent("git push"), "ask", "ask.commands"},
		{"claude-code", bashEvent("echo b > golden/a"), "deny", "protect"},
		{"claude-code", bashEvent("cp golden/a src/b"), "", ""},
		{"claude-code", bashEvent("mv golden/a src/b"), "deny", "protect"},
		{"claude-code", `{"session_id":"s","cwd":"` + w.repo + `/src","tool_name":"Bash","tool_input":{"command":"ls | tee ../golden/a"}}`, "deny", "protect"},
		{"claude-code", bashEvent("rm -r golden"), "deny", "protect"},
		{"claude-code", bashEvent("sed -i s/a/b/ golden/a"), "deny", "protect"},
		{"claude-code", `{"session_id":"s","cwd":"` + w.repo + `/src","tool_name":"Bash","tool_input":{"command":"cat ../.env"}}`, "deny", "secrets"},
		{"claude-code", toolEvent("Read", `{"file_path":"`+w.repo+`/link"}`), "deny", "secrets"},
		{"claude-code", toolEvent("Grep", `{"pattern":"a","path":".env"}`), "deny", "secrets"},
		{"claude-code", toolEvent("Edit", `{"file_path":"`+w.repo+`/GOLDEN/a"}`), "deny", "protect"},
		{"claude-code", toolEvent("Write", `{"target":"golden/a"}`), "deny", "cannot judge"},
		{"claude-code", "{", "deny", "not the JSON"},
		{"claude-code", strings.Repeat(" ", 16<<20+1), "deny", "16 MiB"},
		{"codex", toolEvent("apply_patch", fmt.Sprintf(`{"command":%q}`, patch)), "deny", "golden/a"},
		{"codex", bashEvent("cd golden && apply_patch <<'END'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEND"), "deny", "golden/a"},
		{"codex", bashEvent("git push"), "deny", "cannot ask"},
		{"copilot", copilot("bash", `{"command":"ls"}`), "", ""},
		{"copilot", copilot("view", `{"path":".env"}`), "deny", "secrets"},
		{"copilot", copilot("apply_patch", patch), "deny", "golden/a"},
		{"copilot", copilot("grep", `{"pattern":"a","paths":["src",".env"]}`), "deny", "secrets"},
		{"copilot", copilot("rg", `{"pattern":"a","paths":".env"}`), "deny", "secrets"},
		{"copilot", copilot("grep", `{"pattern":"a","paths":["src"]}`), "", ""},
		{"copilot", copilot("str_replace_editor", `{"command":"create","path":"golden/b"}`), "deny", "protect"},
		{"copilot", copilot("str_replace_editor", `{"command":"view","path":"golden/a"}`), "", ""},
		{"claude-code", toolEvent("Edit", fmt.Sprintf("%q", patch)), "deny", "golden/a"},
	} {
		reply := w.hook(c.runtime, "before-tool", c.event)
		var got struct {
			PermissionDecision string
			HookSpecificOutput struct{ PermissionDecision string }
		}
		must(t, json.Unmarshal([]byte(cmp.Or(reply, "{}")), &got))
		if c.runtime != "copilot" {
			got.PermissionDecision = got.HookSpecificOutput.PermissionDecision
		}
		equal(t, fmt.Sprintf("the decision on %.150s", c.event), got.PermissionDecision, c.decision)
		contains(t, reply, c.why)
	}
}

func TestHookOfClaudeCodeThatCopilotRuns(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	w.setenv("COPILOT_PROJECT_DIR=" + w.repo)
	event := `{"timestamp":"2026-01-01T00:00:00.000Z",` + bashEvent("npm publish")[1:]
	contains(t, w.hook("claude-code", "before-tool", event), `{"permissionDecision":"deny"`)
	_, shown := w.session()
	contains(t, shown, "a session of copilot")
	w.start("adapter", "install", "copilot").wait(0)
	equal(t, "the reply when Copilot's own hook judges", w.hook("claude-code", "before-tool", event), "")
	contains(t, w.hook("claude-code", "before-tool", bashEvent("npm publish")), "hookSpecificOutput", `"deny"`)
}

func TestHookCountsAndRecordsParallelCalls(t *testing.T) {
	w := hookedWorld(t, "version: 1\ncontrols: [{name: few, tool_calls: 4}]\n")
	w.hook("claude-code", "prompt", promptEvent)
	replies := make([]string, 6)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() { replies[i] = w.hook("claude-code", "before-tool", bashEvent("ls src")) })
	}
	group.Wait()
	equal(t, "refusals", strings.Count(strings.Join(replies, ""), `"deny"`), 2)
	id, shown := w.session()
	equal(t, "calls passed on", strings.Count(shown, "passed on"), 4)
	equal(t, "calls not run", strings.Count(shown, "not run"), 2)
	contains(t, w.start("show", id+"-1").wait(0).stdout.String(), "claude-code:Bash", "ls src")
	contains(t, w.start("resume", id).wait(2).stderr.String(), "a session of claude-code")
	contains(t, w.start("resume").wait(2).stderr.String(), "no task to resume")
	w.hook("claude-code", "prompt", promptEvent)
	equal(t, "the reply after a new prompt", w.hook("claude-code", "before-tool", bashEvent("ls")), "")
}

func TestHookRunsControlsAfterEditsAndAtStop(t *testing.T) {
	w := hookedWorld(t, `version: 1
accept: grep -q 42 src/a
controls:
  - {name: style, context: Use tabs.}
  - {name: source, context: Mind the source., when: {changed: [src]}}
  - {name: lint, after_edit: "! grep TODO src/a"}
  - {name: tests, require: accept}
`)
	hook := func(kind, event string) string { return w.hook("claude-code", kind, event) }
	reply := hook("prompt", promptEvent)
	contains(t, reply, `"additionalContext":"Use tabs."`, "UserPromptSubmit")
	equal(t, "the reply before", hook("before-tool", bashEvent("make")), "")
	w.write(tree{"src/a": "TODO\n"})
	contains(t, hook("after-tool", bashEvent("make")), "the control lint objects", "Mind the source.")
	equal(t, "the reply without an edit", hook("after-tool", bashEvent("ls")), "")
	for range 2 {
		contains(t, hook("stop", stopEvent), `"decision":"block"`, "grep -q 42")
	}
	reply = hook("stop", stopEvent)
	contains(t, reply, "systemMessage", "has not passed", "reached its limit")
	lacks(t, reply, `"decision"`)
	hook("prompt", promptEvent)
	w.write(tree{"src/a": "42\n"})
	equal(t, "the reply to good work", hook("stop", stopEvent), "")
}

func TestHookBlocksWhenAGuardFails(t *testing.T) {
	w := hookedWorld(t, "version: 1\n")
	for control, why := range map[string]string{
		"{name: own, run: sh own.sh, hooks: [before_tool]}": `saw bash`,
		"{name: own, run: exit 3, hooks: [before_tool]}":    "exit code 3",
		"{name: own, go: rules, hooks: [before_tool]}":      "has not registered",
		"{name: own, blok_read: [a]}":                       "blok_read",
	} {
		w.write(tree{".github/surehand.yml": "version: 1\ncontrols: [" + control + "]\n",
			"own.sh": `grep -q '"tool":"bash"' && echo '{"decision":"block","reason":"saw bash"}'`})
		contains(t, w.hook("claude-code", "before-tool", bashEvent("ls")), `"deny"`, why)
	}
	contains(t, w.start("hook", "claude-code", "sometime").wait(2).stderr.String(), "before-tool")
}

func TestHookWithABrokenLedger(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	w.write(tree{"../state/ledger.db": strings.Repeat("no database ", 100)})
	equal(t, "the reply", w.hook("codex", "before-tool", bashEvent("ls")), "")
	contains(t, w.read("../state/hooks.log"), "not recorded", "ledger.db")
	contains(t, w.hook("codex", "before-tool", bashEvent("cat .env")), `"deny"`, "secrets")
	w.write(tree{".github/surehand.yml": "version: 1\ncontrols: [{name: few, tool_calls: 4}]\n"})
	contains(t, w.hook("codex", "before-tool", bashEvent("ls")), `"deny"`, "keep their state in the ledger")
}

func TestAdapterInstall(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	w.write(tree{"AGENTS.md": "\ufeffOurs.\r\n",
		".claude/settings.json": `{"z":12345678901234567890,"hooks":{"Stop":[{"hooks":[{"type":"command","command":"a && b"}]}]},"a":1}`})
	instructions := w.start("instructions").wait(0).stdout.String()
	for _, c := range []struct{ runtime, hooks, instructions string }{
		{"claude-code", ".claude/settings.json", ".claude/rules/surehand.md"},
		{"codex", ".codex/hooks.json", "AGENTS.md"},
		{"copilot", ".github/hooks/surehand.json", ".github/copilot-instructions.md"},
	} {
		install := func(flags ...string) string {
			return w.start(append([]string{"adapter", "install", c.runtime, "--project", w.repo}, flags...)...).wait(0).stdout.String()
		}
		before := contents(t, w.root)
		contains(t, install("--print"), "surehand hook "+c.runtime+" before-tool ||", "not put back", "control secrets")
		equal(t, "--print wrote nothing", maps.Equal(before, contents(t, w.root)), true)
		install()
		after := contents(t, w.root)
		equal(t, "valid JSON", json.Valid([]byte(w.read(c.hooks))), true)
		contains(t, strings.ReplaceAll(w.read(c.instructions), "\r", ""), instructions)
		install()
		equal(t, "the second time changed nothing", maps.Equal(after, contents(t, w.root)), true)
		for _, files := range []tree{before, after} {
			delete(files, "repo/"+c.hooks)
			delete(files, "repo/"+c.instructions)
		}
		equal(t, "all else is untouched", maps.Equal(before, after), true)
	}
	contains(t, w.read(".claude/settings.json"), "{\n  \"z\": 12345678901234567890,", `"a && b"`, "\"a\": 1\n}")
	contains(t, w.read("AGENTS.md"), "\ufeffOurs.\r\n\r\n<!--")
}

func TestAdapterInstallRefuses(t *testing.T) {
	w := hookedWorld(t, laptopRules)
	refused := func(runtime, why string) {
		contains(t, w.start("adapter", "install", runtime).wait(2).stderr.String(), why)
	}
	refused("vim", "use claude-code, codex or copilot")
	for settings, why := range map[string]string{"{,": "valid JSON", `{"hooks":{"Stop":1}}`: "not a list", `{"disableAllHooks": true}`: "disableAllHooks"} {
		w.write(tree{".claude/settings.json": settings})
		refused("claude-code", why)
		equal(t, "the settings", w.read(".claude/settings.json"), settings)
	}
	must(t, os.Symlink(w.root, filepath.Join(w.repo, ".codex")))
	refused("codex", "outside the project")
	equal(t, "an instruction was written", w.exists(".claude/rules") || w.exists("AGENTS.md"), false)
}

func cpuOfChildren(b *testing.B) int64 {
	var used syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &used))
	return used.Utime.Nano() + used.Stime.Nano()
}

// BenchmarkHook times the whole process, with its write to the ledger, in a session that already has some calls.
func BenchmarkHook(b *testing.B) {
	const onChange = "  - {name: docs, block_commands: [make], when: {changed: [docs]}}\n"
	for _, c := range []struct {
		name, more, command string
		earlier             int
	}{{"new", "", "go test", 1}, {"after500", "", "go test", 500}, {"when", onChange, "go test", 1}, {"measuring", onChange, "make", 1}} {
		b.Run(c.name, func(b *testing.B) {
			w := hookedWorld(b, laptopRules+c.more)
			event := bashEvent(c.command + " ./... | tail -20")
			for range c.earlier {
				w.hook("claude-code", "before-tool", event)
			}
			w.write(tree{"src/a": "changed\n"})
			before := cpuOfChildren(b)
			for b.Loop() {
				equal(b, "the reply", w.hook("claude-code", "before-tool", event), "")
			}
			b.ReportMetric(float64(cpuOfChildren(b)-before)/float64(b.N), "cpu-ns/op")
		})
	}
}
