package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
)

const (
	maxInputs     = 25
	maxInputChars = 65535
)

// Dispatch is an accepted request to start a workflow.
type Dispatch struct {
	Workflow string // the file's name
	Ref      string
	Inputs   map[string]string
	Run      Run // the run that it started
}

// Dispatches returns the accepted workflow dispatches, oldest first. One is
// accepted if the workflow's file is on the default branch, and if at the
// given ref it has the workflow_dispatch trigger and declares the inputs.
func (s *runServer) Dispatches() []Dispatch {
	defer s.lock()()
	dispatches := slices.Clone(s.dispatches)
	for i := range dispatches {
		dispatches[i].Inputs = maps.Clone(dispatches[i].Inputs)
	}
	return dispatches
}

func (s *runServer) dispatchWorkflow(c call) reply {
	var request struct {
		Ref    string
		Inputs map[string]any // strings, numbers or booleans
	}
	if json.Unmarshal(c.body, &request) != nil {
		return unparsable()
	}
	if request.Ref == "" {
		return notSupplied("ref")
	}
	path := ".github/workflows/" + c.PathValue("workflow")
	if len(s.repo.listTree(defaultBranch, path)) == 0 {
		return notFound()
	}
	commit := cmp.Or(s.repo.branchTip(request.Ref), s.repo.refTarget("refs/tags/"+request.Ref), s.repo.refTarget(request.Ref))
	if commit == "" {
		return failure(http.StatusUnprocessableEntity, "No ref found for: "+request.Ref)
	}
	inputs := map[string]string{}
	for name, value := range request.Inputs {
		inputs[name] = fmt.Sprint(value)
	}
	workflow, _ := s.repo.git(nil, "cat-file", "blob", commit+":"+path) // a missing file has no trigger
	if refusal := refuseInputs(workflow, inputs); refusal != "" {
		return failure(http.StatusUnprocessableEntity, refusal)
	}
	run := s.startRun(nil)
	run.Actor = c.login
	s.dispatches = append(s.dispatches, Dispatch{c.PathValue("workflow"), request.Ref, inputs, run})
	return reply{status: http.StatusNoContent}
}

type declaredInput struct {
	Required bool
	Default  any
}

// declaredInputs reads the trigger in any of its three spellings: a name, a list or a mapping.
func declaredInputs(workflow string) (inputs map[string]declaredInput, dispatchable bool) {
	const trigger = "workflow_dispatch"
	var file struct{ On any }
	if yaml.Unmarshal([]byte(workflow), &file) != nil {
		return nil, false
	}
	switch on := file.On.(type) {
	case []any:
		return nil, slices.Contains(on, any(trigger))
	case map[string]any:
		var mapped struct {
			On struct {
				Dispatch struct{ Inputs map[string]declaredInput } `yaml:"workflow_dispatch"`
			}
		}
		_, dispatchable = on[trigger]
		err := yaml.Unmarshal([]byte(workflow), &mapped)
		return mapped.On.Dispatch.Inputs, dispatchable && err == nil
	}
	return nil, file.On == trigger
}

func refuseInputs(workflow string, inputs map[string]string) string {
	declared, dispatchable := declaredInputs(workflow)
	if !dispatchable {
		return "Workflow does not have 'workflow_dispatch' trigger"
	}
	var unexpected []string
	chars := 0
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		chars += utf8.RuneCountInString(inputs[name])
		if _, ok := declared[name]; !ok {
			unexpected = append(unexpected, fmt.Sprintf("%q", name))
		}
	}
	if len(inputs) > maxInputs || chars > maxInputChars {
		return "inputs are too large."
	}
	if unexpected != nil {
		return "Unexpected inputs provided: [" + strings.Join(unexpected, ", ") + "]"
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if declared[name].Required && declared[name].Default == nil && inputs[name] == "" {
			return "Required input '" + name + "' not provided"
		}
	}
	return ""
}

func (s *runServer) getWorkflow(c call) reply {
	name := c.PathValue("workflow")
	path := ".github/workflows/" + name
	if len(s.repo.listTree(defaultBranch, path)) == 0 {
		return notFound()
	}
	return reply{http.StatusOK, object{
		"id": 1, "node_id": "W_1", "name": name, "path": path, "state": "active",
		"url": s.repoAPI() + "/actions/workflows/1", "html_url": s.repoPage() + "/blob/" + defaultBranch + "/" + escapePath(path),
		"badge_url": s.repoPage() + "/" + escapePath("workflows/"+name) + "/badge.svg",
	}.fill(timestamp(s.started), "created_at updated_at")}
}
