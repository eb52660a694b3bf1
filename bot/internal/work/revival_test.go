package work

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows"
)

// admit is the first job of a dispatch's run.
func (w *world) admit(sent githubtest.Dispatch) (*workflows.Order, error) {
	return workflows.Admit(w.Context(), workflows.Run{
		APIURL: w.repo.APIURL, ServerURL: w.repo.URL, Repository: w.repo.Repository, ID: sent.Run.ID, Attempt: 1, Actor: sent.Run.Actor,
		Token: w.repo.Token(map[string]string{"contents": "write", "issues": "write", "pull-requests": "write", "actions": "write"}),
		Inspect: func(context.Context, workflows.Place) workflows.Work {
			return workflows.Work{Err: workflows.ErrMissing}
		},
	}, workflows.Request{Task: sent.Inputs["task"]})
}

// leg admits the latest dispatch, and leaves an artifact as its run would.
func (w *world) leg() (run int64, task string) {
	w.Helper()
	all := w.repo.Dispatches()
	sent := all[len(all)-1]
	order, err := w.admit(sent)
	w.check(err)
	w.repo.PutArtifact(sent.Run.ID, fmt.Sprintf("surehand-%s-checkpoint-1-1", order.Task), nil)
	return sent.Run.ID, order.Task
}

func (w *world) firstLeg() (run int64, task string) {
	w.Helper()
	w.commit(config.Path, "version: 1\nbudget:\n  legs: 10\n")
	w.says(writer, request, store.Dispatched)
	return w.leg()
}

func (w *world) dies(run int64) string { return w.deliver(w.repo, w.repo.EndRun(run, "failure")) }

// editRecord replaces the first old in a task's record.
func (w *world) editRecord(task, old, replacement string) {
	w.Helper()
	git := func(input string, args ...string) string {
		command := exec.Command("git", args...)
		command.Dir, command.Stdin = w.repo.GitDir, strings.NewReader(input)
		out, err := command.Output()
		w.check(err)
		return strings.TrimSpace(string(out))
	}
	place, _ := workflows.RecordOfArtifact("surehand-" + task)
	content := git("", "show", place.Ref+":"+place.Path)
	equal(w, strings.Contains(content, old), true)
	_, err := w.repo.Commit("edited", map[string]string{place.Path: strings.Replace(content, old, replacement, 1)})
	w.check(err)
	git("", "update-ref", place.Ref, "refs/heads/edited")
}

func TestRevival(t *testing.T) {
	eachDatabase(t, map[string]func(*world){
		"backs off, up to the cap": func(w *world) {
			w.bot.settings.Revivals = 2
			run, task := w.firstLeg()
			for _, wait := range []time.Duration{time.Hour, 2 * time.Hour} {
				id := w.dies(run)
				w.bot.settings.RevivalDelay = time.Hour
				w.snoozed(w.attempt(id), wait)
				w.bot.settings.RevivalDelay = 0
				w.ends(id, store.Dispatched)
				var revived string
				run, revived = w.leg()
				equal(w, revived, task)
			}
			w.ends(w.dies(run), store.Refused)
			equal(w, len(w.repo.Dispatches()), 3)
		},
		"waits for the provider's limit, in a record of over 1 MB": func(w *world) {
			run, task := w.firstLeg()
			end := time.Now().Add(5 * time.Hour).Format(time.RFC3339)
			w.editRecord(task, `"started"`, fmt.Sprintf(`"ended": "limit", "resume_at": %q, %s"started"`, end, strings.Repeat(" ", 1<<20)))
			w.snoozed(w.attempt(w.dies(run)), 5*time.Hour)
		},
		"leaves a run alone that was re-run and cancelled during the wait": func(w *world) {
			run, _ := w.firstLeg()
			id := w.dies(run)
			w.repo.Rerun(run, false)
			equal(w, w.github.Send(w.repo.Delivery(w.repo.EndRun(run, "cancelled"))), 200)
			w.ends(id, store.Ignored)
			equal(w, len(w.repo.Dispatches()), 1)
		},
		"leaves a task alone that was stopped": func(w *world) {
			run, _ := w.firstLeg()
			w.says(writer, "/surehand stop", store.Dispatched)
			_, _ = w.admit(w.repo.Dispatches()[1]) // it starts no leg
			w.ends(w.dies(run), store.Ignored)
		},
		"needs the task's own run, and can be turned off": func(w *world) {
			run, task := w.firstLeg()
			w.ends(w.dies(w.repo.StartRun().ID), store.Ignored)
			other := w.repo.StartRun().ID
			w.repo.PutArtifact(other, "surehand-"+task+"-checkpoint-1-1", nil)
			w.ends(w.dies(other), store.Ignored)
			w.bot.settings.Revivals = 0
			w.ends(w.dies(run), store.Ignored)
		},
		"names a record that it cannot read": func(w *world) {
			run, task := w.firstLeg()
			w.editRecord(task, "task/v1", "task/v9")
			equal(w, strings.Contains(w.ends(w.dies(run), store.Failed).Detail, "task/v9"), true)
		},
	})
}
