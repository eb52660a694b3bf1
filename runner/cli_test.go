package runner_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestWithNoModelNamedTheKeyDecides(t *testing.T) {
	t.Parallel()
	const key = "a-key-for-the-test"
	for _, provider := range []string{"anthropic", "openai", "gemini", "openrouter", "groq", "mistral", "deepseek"} {
		t.Run(provider, func(t *testing.T) {
			w := newWorld(t, broken)
			w.play(fix)
			w.model.RequireKey(key)
			// The base URL still names the scripted model. Were it ignored, the proxy would keep the request here.
			w.setenv("SUREHAND_MODEL=", strings.ToUpper(provider)+"_API_KEY="+key, "HTTPS_PROXY="+w.model.URL)
			run := w.run(0).expect(result.NotChecked, result.Clean, "answer.txt")
			contains(t, run.Model, provider+"/")
			contains(t, run.stderr.String(), "with "+run.Model+" (no model was named")
			lacks(t, run.stderr.String()+run.stdout.String(), key)
		})
	}
}

func TestWrongUsageExitsWith2BeforeAnythingIsDone(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		args, env []string
		files     tree
		want      string
	}{
		"no task":           {want: "<task>"},
		"a blank task":      {args: []string{" \r\n"}, want: "the task is empty"},
		"a long task":       {args: []string{strings.Repeat("x", 65_536)}, want: "over 65535 characters"},
		"an unknown flag":   {args: []string{task, "--acept", "true"}, want: "--accept"},
		"no key":            {args: []string{task}, env: []string{"SUREHAND_MODEL="}, want: "ANTHROPIC_API_KEY"},
		"another's key":     {args: []string{task, "--model", "groq/x"}, want: "GROQ_API_KEY"},
		"no address":        {args: []string{task}, env: []string{"SUREHAND_BASE_URL="}, want: "--base-url"},
		"a wrong provider":  {args: []string{task, "--model", "acme/x"}, want: "anthropic"},
		"no repository":     {args: []string{task, "--workspace", ".."}, want: "not in a git repository"},
		"no workspace":      {args: []string{task, "--workspace", "missing"}, want: "missing"},
		"no such config":    {args: []string{task, "--config", "missing.yml"}, want: "missing.yml"},
		"a misspelled key":  {args: []string{task}, files: tree{".github/surehand.yml": "acept: make\n"}, want: "accept"},
		"the user's config": {args: []string{task}, files: tree{"../.config/surehand/config.yml": "["}, want: "config.yml"},
		"state in the tree": {args: []string{task}, env: []string{"SUREHAND_HOME=state"}, want: "inside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.files)
			w.play(fix)
			w.setenv(test.env...)
			run := w.start(append([]string{"run", "--json"}, test.args...)...).wait(2)
			contains(t, run.stderr.String(), test.want)
			equal(t, "stdout", run.stdout.String(), "")
			equal(t, "the number of requests", len(w.model.Requests()), 0)
			equal(t, "there is state", w.exists("../state") || w.exists("state"), false)
		})
	}
}

func TestARefusedKeyExitsWith1AndAResult(t *testing.T) {
	w := newWorld(t, nil)
	w.play()
	w.model.RequireKey("another-key")
	contains(t, w.run(1).expect(result.NotChecked, result.Other).Reason, "SUREHAND_API_KEY")
}

func TestTheOrderOfSettings(t *testing.T) {
	w := newWorld(t, nil)
	w.play()
	w.setenv("SUREHAND_MODEL=")
	wins := func(layer string, flags ...string) {
		t.Helper()
		run := w.run(0, flags...)
		equal(t, "the settings", run.Check.Command+", "+run.Model, "echo "+layer+", compat/"+layer)
	}
	file := func(layer string) string {
		return "accept: echo " + layer + "\nmodels: [{model: compat/" + layer + "}]\n"
	}
	w.write(tree{userConfig: "image: host\n" + file("user"), "../named.yml": file("named")})
	wins("user")
	w.write(tree{".github/surehand.yml": file("repository")})
	wins("repository", "--workspace", ".github")
	wins("named", "--config", "../named.yml")
	w.setenv("SUREHAND_ACCEPT=echo variable", "SUREHAND_MODEL=compat/variable")
	wins("variable", "--config", "../named.yml")
	wins("flag", "--accept", "echo flag", "--model", "compat/flag")
	w.setenv("SUREHAND_MODEL=")
	wins("flag", "--accept", "echo flag", "--model", "compat/flag")
	w.setenv("SUREHAND_MODEL=ollama/variable")
	contains(t, w.run(2, "--model", "compat/flag").stderr.String(), "needs the server's address")
}

// onTerminal does the task under a real pseudo-terminal. Once waitFor is on the screen, it creates ../seen.
func (w *world) onTerminal(flags, waitFor string) string {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "script", "-qec", `"$SUREHAND" run "$TASK" `+flags, "/dev/null")
	cmd.Dir, cmd.Env = w.repo, append(w.env, "TERM=xterm", "SUREHAND="+programtest.Path(w.t), "TASK="+task)
	output, err := cmd.StdoutPipe()
	must(w.t, err)
	must(w.t, cmd.Start())
	var screen strings.Builder
	for chunk := make([]byte, 4096); err == nil; {
		var n int
		n, err = output.Read(chunk)
		if screen.Write(chunk[:n]); strings.Contains(screen.String(), waitFor) {
			w.write(tree{"../seen": ""})
		}
	}
	if err := cmd.Wait(); err != nil {
		w.t.Fatalf("%v\n%q", err, &screen)
	}
	return strings.ReplaceAll(screen.String(), "\r\n", "\n")
}

const clearLine = "\r\x1b[K"

func TestProgressIsLiveOnATerminal(t *testing.T) {
	w := newWorld(t, broken)
	w.play(bash("until test -e ../seen; do sleep 0.02; done"), bash("test -t 0 || test -t 1 || exit 7"), fix)
	screen := w.onTerminal("--accept '"+accept+"'", "running, ")
	contains(t, screen, "Baseline: "+accept, "   1  $ until", "[exit code 7]", "   3  $ echo 42", "Check: "+accept, clearLine+"\nPASS")
}

func TestModelTextStaysTextOnATerminal(t *testing.T) {
	t.Parallel()
	const controls = "a\x1b[2Jb\x1b]0;title\ac\u009b31md\re\bf\u202eg\x7f"
	for name, flags := range map[string]string{"report": "", "JSON": "--json"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			turn := bash("echo '" + controls + "' | tee '" + controls + "'; false")
			turn.Text = controls + "\nPASS"
			w.play(turn, call(controls, "{}"), call("read", `{"path":"\u001b[2J"}`), modeltest.Say(controls+"\nPASS\nthe end"))
			// A path with control characters may be refused, so the exit code is not the point.
			screen := strings.ReplaceAll(w.onTerminal(flags+"; true", ""), clearLine, "")
			contains(t, screen, "agent: a", "the end")
			lacks(t, screen, "\nPASS")
			if i := strings.IndexFunc(screen, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
				t.Errorf("a control character reached the terminal: %q", screen[max(0, i-80):i+1])
			}
		})
	}
}

func TestLessonsInjectStopsReadingPastTheLimit(t *testing.T) {
	w := newWorld(t, tree{changeset.LessonsPath: strings.Repeat("\n", 5<<20)})
	contains(t, w.command(2, "lessons", "inject", task), "is over 4 MiB")

	w.write(tree{"../bin/git": "#!/bin/sh\necho header; head -c 50000000 /dev/zero && touch ../read-whole\n"})
	must(t, os.Chmod(filepath.Join(w.root, "bin", "git"), 0o755))
	w.setenv("PATH=" + filepath.Join(w.root, "bin") + ":" + os.Getenv("PATH"))
	contains(t, w.command(2, "lessons", "inject", task), "is over 4 MiB")
	equal(t, "all of it was read", w.exists("../read-whole"), false)
}

func TestSubagentRefusesMoreFilesThanATaskTakes(t *testing.T) {
	w := newWorld(t, nil)
	for n := range 200 {
		w.write(tree{fmt.Sprintf(".claude/agents/%d.md", n): "Read."})
	}
	w.command(0, "subagent")
	w.write(tree{".claude/agents/more.md": "Read."})
	contains(t, w.command(1, "subagent"), "holds over 200 files")
}
