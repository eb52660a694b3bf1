// Package workflows is a task's life on GitHub: the workflow that starts it, its admission, and its delivery as a
// pull request.
package workflows

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/scaffold"
)

// Run is one workflow run, as one of its jobs sees it.
type Run struct {
	// APIURL and ServerURL are GITHUB_API_URL and GITHUB_SERVER_URL.
	APIURL, ServerURL string
	// Repository is OWNER/NAME.
	Repository string
	// Token is the job's GitHub token.
	Token string
	// PushToken, if set, is used instead for the branch, its commits and the opening of the pull request.
	PushToken string
	// ID stays the same when the run is re-run, while Attempt counts up from 1.
	ID      int64
	Attempt int
	// Actor is the login of the person who started this attempt.
	Actor string
	// WorkflowRef is GITHUB_WORKFLOW_REF. It names the workflow that starts the next leg.
	WorkflowRef string
	// WorkflowSHA is the commit from which that workflow was read.
	WorkflowSHA string
	// SelfHosted means that this job's runner is not one of GitHub's own.
	SelfHosted bool
	// NoHost means that the job has no programs with which an agent could work outside a sandbox.
	NoHost bool
	// Inspect verifies the checkpoints at a place, and returns their Work without its Change. It must be set.
	Inspect func(context.Context, Place) Work
}

const taskIDLength = command.IDLength

// taskID is the id of the task that this origin starts in the repository.
func (r Run) taskID(origin string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(r.Repository) + "\n" + origin))
	return hex.EncodeToString(sum[:])[:taskIDLength]
}

// workflow returns the name of this run's workflow file, and the ref under refs/ from which it was read.
func (r Run) workflow() (file, ref string) {
	file, ref, found := strings.Cut(r.WorkflowRef, "@refs/")
	if !found {
		file = scaffold.WorkflowPath
	}
	return path.Base(file), ref
}

func isTaskID(id string) bool {
	return len(id) == taskIDLength && strings.Trim(id, "0123456789abcdef") == ""
}

func (r Run) repositoryURL() string {
	return strings.TrimSuffix(r.ServerURL, "/") + "/" + r.Repository
}

func (r Run) urlOf(runID int64) string {
	return fmt.Sprintf("%s/actions/runs/%d", r.repositoryURL(), runID)
}
