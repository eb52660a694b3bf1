package workflows

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// The ways in which a checkpoint is lost for good. Any other failure to read one is taken to pass.
var (
	ErrMissing = record.ErrMissing
	ErrExpired = record.ErrExpired
	ErrDamaged = record.ErrDamaged
)

// Place names the checkpoints that one attempt of a run stored for a task.
type Place struct {
	Task    string
	RunID   int64
	Attempt int
	// Pin, if it is set, is the hash that the last of them must have.
	Pin string
}

func placeOf(task *record.Record, leg *record.Leg) Place {
	return Place{Task: task.ID, RunID: leg.RunID, Attempt: leg.Attempt, Pin: leg.Pin}
}

// Artifact is a finished upload of a workflow run.
type Artifact struct {
	ID      int64
	Name    string
	Size    int64
	Expired bool
}

// Artifacts lists the artifacts of any run in the repository.
func Artifacts(ctx context.Context, run Run, runID int64) ([]Artifact, error) {
	repo, err := connect(run)
	if err != nil {
		return nil, err
	}
	found, err := repo.api.Artifacts(ctx, runID)
	artifacts := make([]Artifact, len(found))
	for i, artifact := range found {
		artifacts[i] = Artifact(artifact)
	}
	return artifacts, err
}

// Download writes an artifact's zip to w, and refuses one of more than limit bytes. It may return ErrExpired.
func Download(ctx context.Context, run Run, artifactID int64, w io.Writer, limit int64) error {
	repo, err := connect(run)
	if err != nil {
		return err
	}
	if err = repo.api.Download(ctx, artifactID, w, limit); errors.Is(err, github.ErrExpired) {
		return ErrExpired
	}
	return err
}

// DeleteArtifacts removes artifacts of any run in the repository.
func DeleteArtifacts(ctx context.Context, run Run, ids []int64) error {
	repo, err := connect(run)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := repo.api.DeleteArtifact(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// maxSupersededRuns bounds the requests of one publish. What older runs have is left to expire.
const maxSupersededRuns = 20

// Superseded reports whether the task's record has pinned this checkpoint for its latest leg, which is this run's.
// If the task is done as well, it lists the other runs back to when it was last done: no leg will start from those.
func Superseded(ctx context.Context, run Run, id, pin string) (runs []int64, pinned bool, err error) {
	repo, err := connect(run)
	if err != nil {
		return nil, false, err
	}
	task, err := record.Load(ctx, repo.git, id)
	if err != nil || task == nil || task.Leg().RunID != run.ID || task.Leg().Pin != pin {
		return nil, false, err
	}
	if task.Standing() != record.Done {
		return nil, true, nil
	}
	for _, leg := range slices.Backward(task.Legs) {
		if leg.Lease == nil && leg.RunID != run.ID && !slices.Contains(runs, leg.RunID) && len(runs) < maxSupersededRuns {
			runs = append(runs, leg.RunID)
			if leg.Ended == result.Clean && leg.Delivered && !leg.Failed && !leg.Continues {
				break
			}
		}
	}
	return runs, true, nil
}

// inspect reads a place's checkpoints once, however often it is asked.
func (r *repository) inspect(ctx context.Context, at Place) Work {
	unpinned := at
	unpinned.Pin = ""
	work, seen := r.inspected[unpinned]
	if !seen || work.Err == nil && at.Pin != "" && at.Pin != work.Pin {
		work = r.run.Inspect(ctx, at)
		r.inspected[unpinned] = work
	}
	return work
}

func (r *repository) inspectLeg(ctx context.Context, task *record.Record, leg *record.Leg) Work {
	work := r.inspect(ctx, placeOf(task, leg))
	if work.vanished(leg) {
		return Work{Err: ErrMissing}
	}
	return work
}

func unreadable(leg *record.Leg, err error) error {
	return fmt.Errorf("the checkpoint of leg %d could not be read, so nothing was started: %w", leg.Number, err)
}
