// Package record keeps a task's record in a git ref, where it is both the task's lock and its lasting memory.
package record

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// Schema names the version of Record's JSON form.
const Schema = "task/v1"

// Record is everything about a task that outlives a workflow run. Only admit and publish write it.
type Record struct {
	Schema    string `json:"schema"`
	ID        string `json:"id"`
	Text      string `json:"text"`
	Requester string `json:"requester"`

	BaseBranch string `json:"base_branch"`
	Base       string `json:"base"`
	Branch     string `json:"branch"`

	Config config.Config `json:"config"`
	// ConfigCommit is the commit of the default branch from which the repository's part of Config was read.
	ConfigCommit string   `json:"config_commit"`
	SetupHosts   []string `json:"setup_hosts,omitempty"`

	// Legs is never empty. The run of the last one holds the task.
	Legs        []Leg        `json:"legs"`
	PullRequest *PullRequest `json:"pull_request,omitempty"`
}

// Leg is one workflow run's stretch of the task.
type Leg struct {
	RunID   int64     `json:"run_id"`
	Attempt int       `json:"attempt"`
	Started time.Time `json:"started"`
	// Ended is empty until publish has folded the leg in.
	Ended result.Ending `json:"ended,omitempty"`
	// Commit is what the leg pushed, if anything.
	Commit string      `json:"commit,omitempty"`
	Used   result.Used `json:"used,omitzero"`
}

// PullRequest is the task's one pull request.
type PullRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// Leg returns the latest leg.
func (r *Record) Leg() *Leg { return &r.Legs[len(r.Legs)-1] }

// HeldBy returns an error unless this workflow run holds the task.
func (r *Record) HeldBy(runID int64) error {
	if holder := r.Leg().RunID; holder != runID {
		return fmt.Errorf("task %s belongs to workflow run %d, not to this one (%d); start a new run of the workflow", r.ID, holder, runID)
	}
	return nil
}

func decode(id string, data []byte) (*Record, error) {
	// The version is read alone, because another version's fields may have other types.
	var version struct {
		Schema string `json:"schema"`
	}
	if json.Unmarshal(data, &version) == nil && version.Schema != "" && version.Schema != Schema {
		return nil, fmt.Errorf("the record of task %s has the format %.40q, and this Surehand reads %s; use a newer version of the action", id, version.Schema, Schema)
	}
	var r Record
	if json.Unmarshal(data, &r) != nil || r.Schema != Schema || r.ID != id || len(r.Legs) == 0 {
		return nil, damaged(id)
	}
	return &r, nil
}

func damaged(id string) error {
	return fmt.Errorf("the record at %s is damaged; start the task again in a new run of the workflow", Ref(id))
}
