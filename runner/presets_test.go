//go:build ci

package runner_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model/providertest"
	"github.com/surehand-dev/surehand/runner/result"
)

// staged agrees to every stage, rates the task so, and leaves the work to agent.
func staged(difficulty string, agent func(modeltest.Request) modeltest.Turn) func(modeltest.Request) modeltest.Turn {
	return func(request modeltest.Request) modeltest.Turn {
		switch roleOf(request) {
		case "intake":
			return modeltest.Say(fmt.Sprintf(`{"verdict": "go", "difficulty": %q}`, difficulty))
		case "planner":
			return modeltest.Say(`{"goal": "Say 42.", "risk": "low", "steps": 2, "criteria": [{"text": "It does.", "command": "grep 42 answer.txt"}]}`)
		case "reviewer":
			return modeltest.Say(`{"findings": []}`)
		}
		return agent(request)
	}
}

var writes42 = modeltest.Steps(modeltest.Bash("echo 42 > answer.txt"), modeltest.Say("Done."))

func TestThePresetAndTheRatingPickTheModels(t *testing.T) {
	t.Parallel()
	const small, usual, large = "claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"
	named := "models: [anthropic/" + usual + ", anthropic/" + large + "]\n"
	for _, c := range []struct {
		name, settings, difficulty string
		want                       []string
	}{
		{"default", "", "", []string{usual, usual}},
		{"cheap", "preset: cheap", "", []string{small, small}},
		{"easy", "preset: thorough", "easy", []string{small, usual, small, small, usual}},
		{"hard", "preset: thorough", "hard", []string{small, usual, large, large, usual, usual}},
		{"only named models", named + "preset: thorough", "hard", []string{usual, usual, large, large, usual, usual}},
		{"a role's own", "presets: {default: {models: {mid: anthropic/other}}}", "", []string{"other", "other"}},
		{"a role's own is not named", named + "presets: {default: {models: {mid: anthropic/other}}}", "", []string{usual, usual}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: c.settings})
			server := w.provide("anthropic", func(request providertest.Request) providertest.Answer {
				return providertest.Answer{Turn: staged(c.difficulty, writes42)(request.Request)}
			})
			e := w.run(0).expect(result.NotChecked, result.Clean, "answer.txt")
			var asked []string
			for _, request := range server.Requests() {
				asked = append(asked, request.Model)
			}
			if !slices.Equal(asked, c.want) || e.Used.Requests != len(asked) {
				t.Errorf("asked %v, want %v; used %+v", asked, c.want, e.Used)
			}
		})
	}
}

func TestAKillDuringTheReviewRepeatsOnlyTheReview(t *testing.T) {
	w := newWorld(t, nil)
	var first atomic.Pointer[execution]
	w.script(func(request modeltest.Request) modeltest.Turn {
		if roleOf(request) == "reviewer" && first.Load() != nil {
			_ = first.Swap(nil).cmd.Process.Signal(syscall.SIGKILL)
		}
		return staged("easy", modeltest.Steps(modeltest.Bash("echo 42 >> answer.txt"), modeltest.Say("Done.")))(request)
	})
	killed := w.start("run", task, "--preset", "thorough")
	first.Store(killed)
	killed.wait(-1)
	e := w.start("resume", "--json").wait(0)
	var asked []string
	for _, request := range w.model.Requests() {
		asked = append(asked, roleOf(request))
	}
	equal(t, "those asked", strings.Join(asked, " "), "intake planner agent agent reviewer reviewer")
	equal(t, "the file", w.read("answer.txt"), "42\n")
	equal(t, "the criterion", *e.Plan.Criteria[0].Met, true)
	equal(t, "the rounds", e.Review.Rounds, 1)
}

func TestStagesCountAgainstTheBudget(t *testing.T) {
	w := newWorld(t, tree{config.Path: priced + "budget: {task_usd: 0.12}"})
	w.script(staged("easy", writes42))
	e := w.run(1, "--preset", "thorough").expect(result.NotChecked, result.Limit)
	if e.Used.Requests == 0 || e.Used.USD() > 0.12 || roleOf(w.model.Requests()[e.Used.Requests-1]) == "agent" {
		t.Errorf("used %+v, $%g", e.Used, e.Used.USD())
	}
}

func TestEveryStageReplays(t *testing.T) {
	w := newWorld(t, nil)
	w.script(staged("hard", writes42))
	path := filepath.Join(w.root, "task.jsonl")
	w.run(0, "--preset", "thorough", "--record", path)
	w.elsewhere()
	e := w.run(0, "--preset", "thorough", "--replay", path).expect(result.NotChecked, result.Clean, "answer.txt")
	equal(t, "the reviewers", e.Review.Reviewers, 2)
}

func TestAnAnswerSaysWhenItCitesUncommittedFiles(t *testing.T) {
	w := newWorld(t, nil)
	w.write(tree{"draft.txt": "one\r\ntwo"})
	w.script(modeltest.Steps(modeltest.Say("It says two (draft.txt:2). And three (draft.txt:3).")))
	e := w.start("ask", "What does it say?", "--json").wait(0)
	if len(e.Claims) != 1 || e.Claims[0].Citations[0] != "draft.txt:2" || len(e.OpenQuestions) != 1 || e.Commit != "" {
		t.Errorf("got %+v", e.Result)
	}
	contains(t, e.Text(), "uncommitted changes")
	lacks(t, e.Said, "three")
}
