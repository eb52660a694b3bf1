//go:build ci

package runner_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func reply(thread, text string) modeltest.Turn {
	arguments, _ := json.Marshal(result.Reply{Thread: thread, Text: text})
	return modeltest.Turn{Calls: []modeltest.Call{{Name: "reply", Arguments: string(arguments)}}}
}

func TestTheLatestReplyToEachThreadLasts(t *testing.T) {
	r := newRelay(t, nil)
	token := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	r.job.Threads, r.job.Secrets, r.job.Config.Budget.Steps = []string{"t1", "t2"}, []string{"our own plain key"}, 6
	r.play(reply("t1", "First."), reply("t3", "Lost."), reply("t2", token), reply("t2", " "), reply("t2", strings.Repeat("a ", 1001)),
		reply("t2", "Uses our own plain key."), reply("t1", "Second."))
	equal(t, "the replies", fmt.Sprint(r.leg(result.Limit).Replies), "[{t1 First.} {t2 Uses [redacted].}]")

	r.job.From = r.last()
	second, err := result.Decode(r.leg(result.Clean).JSON())
	must(t, err)
	equal(t, "the replies", fmt.Sprint(second.Replies), "[{t2 Uses [redacted].} {t1 Second.}]")
	equal(t, "the calls that were refused", second.Actions.NotRun, 4)
	for i, reason := range []string{`no thread "t3", only t1, t2`, "remove the secret", "empty", "limit is 2,000"} {
		contains(t, r.heard("tool")[i+1], "not run", reason)
	}
}

func TestReplyIsOnlyOfferedForThreads(t *testing.T) {
	r := newRelay(t, nil)
	r.play(reply("t1", "Done."))
	equal(t, "the replies", len(r.leg(result.Clean).Replies), 0)
	request := r.model.Requests()[0]
	lacks(t, request.System, "review thread")
	equal(t, "whether it is offered", slices.Contains(request.Tools, "reply"), false)

	r.job.Threads, r.job.Config.Tools = []string{"t1"}, []config.Tool{{Name: "reply", URL: r.model.URL}}
	_, err := runner.Run(t.Context(), r.nextJob())
	contains(t, fmt.Sprint(err), "rename the tool")
}

func TestANewTextGoesOnWithTheConversationOnce(t *testing.T) {
	r := newRelay(t, nil)
	r.job.Threads, r.job.Config.Accept = []string{"t1"}, config.AcceptOne("ls second")
	r.job.Config.Presets = map[string]config.Preset{"default": {Repairs: 0}}
	r.play(reply("t1", "Old."), bash("touch first"), modeltest.Say("Done."), bash("touch second"))
	equal(t, "the replies", len(r.leg(result.Clean).Replies), 1)

	r.job.From, r.job.Text = r.last(), "Add a second file \xff."
	before := len(r.job.From.Entries)
	second := r.leg(result.Clean)
	equal(t, "the outcome", second.Outcome, result.Pass)
	equal(t, "the files", len(second.Changed), 2)
	equal(t, "the replies", len(second.Replies), 0)

	// A crash may leave the ledger without the new text, with nothing after it, or with any more.
	whole := r.last()
	for _, entries := range []int{before, before + 1, before + 2, len(whole.Entries)} {
		r.job.From = &runner.Checkpoint{Entries: whole.Entries[:entries], Saves: whole.Saves}
		equal(t, "the outcome", r.leg(result.Clean).Outcome, result.Pass)
		heard := strings.Join(r.heard("user"), "\n")
		equal(t, "the times that it was told", strings.Count(heard, "Add a second file"), 1)
		contains(t, heard, task, "last check of your work failed")
	}
}

func TestANewTextFollowsAWaitingCall(t *testing.T) {
	r := newRelay(t, nil)
	r.job.Config.Ask.Commands = []string{"touch"}
	r.play(bash("touch a"))
	need := r.leg(result.Paused).NeedsYou[0]
	r.job.From, r.job.Text = r.last(), "Do without that file."
	r.leg(result.Paused)
	r.job.From, r.job.Memory.Decisions = r.last(), []result.Decision{{ID: need.ID, Digest: need.Digest, Answer: result.Deny}}
	r.leg(result.Clean)
	equal(t, "the times that it was told", strings.Count(strings.Join(r.heard("user"), "\n"), "Do without"), 1)
}

func TestCompactionKeepsTheNewTextWhole(t *testing.T) {
	r := newRelay(t, nil)
	r.play()
	r.leg(result.Clean)
	r.job.From, r.job.Text = r.last(), strings.Repeat("Rename it. ", 300)
	steps := 0
	r.script(func(modeltest.Request) modeltest.Turn {
		if steps++; steps > 20 {
			return modeltest.Say("Done.")
		}
		return bash(fmt.Sprintf("seq %d 2000", steps))
	})
	job := r.nextJob()
	job.Config.Models[0].Context = 8000
	_, err := runner.Run(t.Context(), job)
	must(t, err)
	contains(t, r.heard("user")[0], "earlier steps were removed", r.job.Text)
}

const conflicted = "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\nd\n"

func TestConflictsAreResolvedThoughSetupFails(t *testing.T) {
	r := newRelay(t, tree{"manifest": conflicted, "dir/other": conflicted, "heading": "Title\n=======\n", "../setups": ""})
	r.job.Conflicted, r.job.Config.Accept = true, config.AcceptOne("grep -q c manifest")
	r.job.Config.Budget.HunkMinutes = new(0.0) // each hunk would run setup again
	r.job.Config.Setup = []string{"! grep '<<<' manifest", "echo $(cat manifest) >> " + filepath.Join(r.root, "setups")}
	r.play(bash("sed -i.old '/^[<=>]/d' manifest; rm manifest.old; echo e >> dir/other"), modeltest.Say("Done."), bash("rm dir/other"))
	done := r.leg(result.Clean)
	equal(t, "the outcome", done.Outcome, result.Pass)
	equal(t, "the baseline", done.Baseline, nil)
	heard := r.heard("user")
	contains(t, heard[0], "failed with exit code 1", "<<<<<<< ours", r.job.Config.Setup[1])
	contains(t, heard[1], "markers are left in:\n- dir/other\nResolve")
	equal(t, "the setups that got through: on one side, and for the check", r.read("../setups"), "a b d\na b c d\n")
}

func TestAConflictedBaseIsCheckedWithNoChange(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]result.Outcome{conflicted: result.Fail, "kept\n": result.Pass} {
		t.Run(string(want), func(t *testing.T) {
			r := newRelay(t, tree{"file": content})
			r.job.Conflicted, r.job.Config.Accept = true, config.AcceptOne("! grep '<<<' file")
			r.play()
			equal(t, "whether the check passed", r.leg(result.Clean).Check.Passed(), want == result.Pass)
			equal(t, "whether it was sent back", r.timesTold("markers are left") == 1, want == result.Fail)
		})
	}
}
