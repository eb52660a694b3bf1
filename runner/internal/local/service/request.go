// Package service lets programs run tasks, over HTTP and MCP. A run is a leg of an ordinary local task.
package service

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	requestVersion = "request/v1"
	// maxRequestBytes has room for the longest task with every character escaped.
	maxRequestBytes     = 1 << 20
	maxIdempotencyBytes = 255
)

// Request starts a task or carries one on. It has no field for an address or a config file, on purpose.
type Request struct {
	Schema    string `json:"schema" jsonschema:"The version of this format."`
	Task      string `json:"task,omitempty" jsonschema:"What should be done, or answered. Give this and workspace, or else resume."`
	Workspace string `json:"workspace,omitempty" jsonschema:"A folder in a git repository under one of the server's roots. A relative path starts at the first root."`
	Ask       bool   `json:"ask,omitempty" jsonschema:"Answer the task as a question, with citations, and change nothing."`

	Resume string `json:"resume,omitempty" jsonschema:"The id of a task to carry on, from the field task of its result."`
	Answer string `json:"answer,omitempty" jsonschema:"With resume: an answer to the task's questions, or what should be different."`

	Accept  string `json:"accept,omitempty" jsonschema:"A command that must succeed on the result. Without one, here or in the config, the outcome is not_checked."`
	Model   string `json:"model,omitempty" jsonschema:"The model, as PROVIDER/NAME."`
	Preset  string `json:"preset,omitempty" jsonschema:"cheap, default, thorough or strict."`
	Runtime string `json:"runtime,omitempty" jsonschema:"The agent: builtin, claude-code, codex or opencode."`
	Image   string `json:"image,omitempty" jsonschema:"Work in a container of this image. By default, that of the settings, or else local: a sandbox with the toolchains of this machine."`
	Budget  Budget `json:"budget,omitzero" jsonschema:"Limits that replace those of the config."`

	IdempotencyKey string `json:"idempotency_key,omitempty" jsonschema:"Any unique text. A repeat of the request with this key starts nothing, and reports on the same task."`
}

// Budget is the part of the config's that a request may set. The day's limits stay with whoever runs the server.
type Budget struct {
	TaskUSD    *float64 `json:"task_usd,omitempty" jsonschema:"The most that the whole task may cost."`
	TaskTokens *Count   `json:"task_tokens,omitempty" jsonschema:"The most tokens that are free or have no known price."`
	Minutes    *float64 `json:"minutes,omitempty" jsonschema:"How long this leg may work."`
	Steps      *Count   `json:"steps,omitempty" jsonschema:"How many model requests this leg may make."`
}

// Count is a whole number. JSON Schema counts 5.0 as one, and some clients write every number so.
type Count int

// UnmarshalJSON leaves a fraction to the decoder, whose error names the field.
func (c *Count) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(data, &number) != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return json.Unmarshal(data, (*int)(c))
	}
	*c = Count(number)
	return nil
}

func parseRequest(data []byte) (r Request, err error) {
	if len(data) > maxRequestBytes {
		return r, refuse(http.StatusRequestEntityTooLarge, "the request is over %d MiB: put the details in a file, and name that file in the task", maxRequestBytes>>20)
	}
	decoder := json.NewDecoder(strings.NewReader(files.Text(data)))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&r)
	if err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more follows the first JSON value")
		}
	}
	// A newer version has other fields, so it explains such an error.
	r.Schema = lowerTrimmed(r.Schema)
	if r.Schema != requestVersion && (err == nil || r.Schema != "") {
		return r, refuse(http.StatusBadRequest, "schema is %.40q, and this Surehand reads %q: send that", r.Schema, requestVersion)
	}
	if err != nil {
		return r, refuse(http.StatusBadRequest, "the request cannot be read (%.200s): `surehand schema request` lists its fields", jsonFault(err))
	}
	r.Resume, r.Workspace, r.Image = lowerTrimmed(r.Resume), strings.TrimSpace(r.Workspace), strings.TrimSpace(r.Image)
	r.IdempotencyKey = strings.TrimSpace(r.IdempotencyKey)
	if fault := r.fault(); fault != "" {
		return r, refuse(http.StatusBadRequest, "%s", fault)
	}
	return r, nil
}

func lowerTrimmed(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func jsonFault(err error) string {
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMistyped && mistyped.Field != "":
		return mistyped.Field + " cannot be this " + mistyped.Value
	case isMistyped, err == io.EOF:
		return "it is no JSON object"
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// fault leaves the settings' values to the config's own checks.
func (r Request) fault() string {
	switch b := r.Budget; {
	case r.Resume != "" && (r.Task != "" || r.Workspace != "" || r.Ask || r.Image != ""):
		return "a resumed task keeps its task, workspace, ask and image: leave them out, and say what should be different in answer"
	case r.Resume == "" && r.Answer != "":
		return "answer is for a task that has begun: give its id as resume"
	case r.Resume == "" && (strings.TrimSpace(r.Task) == "" || r.Workspace == ""):
		return "give task and workspace to start a task, or resume to carry one on"
	case !positive(b.TaskUSD) || !positive(b.TaskTokens) || !positive(b.Minutes) || !positive(b.Steps):
		return "each limit in budget must be above zero: leave it out to keep the config's"
	}
	return ""
}

func positive[T Count | float64](limit *T) bool { return limit == nil || *limit > 0 }
