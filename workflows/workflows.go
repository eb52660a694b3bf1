// Package workflows is a task's life on GitHub: the workflow that starts it, its admission, and its delivery as a
// pull request. It is the front of the packages under internal, where each name is described in full.
package workflows

import (
	"context"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/admit"
	"github.com/surehand-dev/surehand/workflows/internal/publish"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

type (
	// Run is one workflow run, as one of its jobs sees it.
	Run = repo.Run
	// Request asks for a new task, or for the next leg of one.
	Request = admit.Request
	// Order is what admit fixed for a leg of a task.
	Order = admit.Order
	// Work is what the run job left behind.
	Work = repo.Work
)

// ErrNotNeeded is in Admit's error when there is no work for an agent. It is no failure.
var ErrNotNeeded = admit.ErrNotNeeded

// Admit checks that the person may ask for this, and claims the task's next leg for this run.
func Admit(ctx context.Context, run Run, request Request) (*Order, error) {
	return admit.Admit(ctx, run, request)
}

// LoadOrder reads a task's order from its record, with a token that can only read.
func LoadOrder(ctx context.Context, run Run, task string) (*Order, error) {
	return admit.LoadOrder(ctx, run, task)
}

// Publish verifies the work, delivers it, and returns the report, which is never nil.
func Publish(ctx context.Context, run Run, task string, work Work) (*result.Result, error) {
	return publish.Publish(ctx, run, task, work)
}
