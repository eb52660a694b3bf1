package workflow

import "strings"

// job is a job of a workflow as written, with its expressions still in it.
type job struct {
	id, name string
	// uses is the reusable workflow that it calls with the inputs of with.
	uses                                          string
	with, condition, matrix, runsOn, mayFail      value
	env, defaults, container, services, deploysTo value
	steps                                         []step
}

// step is a step of a job or of a composite action, as written.
type step struct {
	id, name, uses                                 string
	run, dir, shell, with, env, condition, mayFail value
}

func jobsOf(workflow value) (jobs []job) {
	all := workflow.get("jobs")
	for i, id := range all.keys {
		v := all.items[i]
		jobs = append(jobs, job{
			id: id, name: v.get("name").text, uses: v.get("uses").text, with: v.get("with"), condition: v.get("if"),
			matrix: v.get("strategy").get("matrix"), runsOn: v.get("runs-on"), mayFail: v.get("continue-on-error"),
			env: v.get("env"), defaults: workflow.get("defaults").get("run").plus(v.get("defaults").get("run")),
			container: v.get("container"), services: v.get("services"), deploysTo: v.get("environment"), steps: stepsOf(v.get("steps")),
		})
	}
	return jobs
}

func stepsOf(all value) (steps []step) {
	for _, v := range all.items {
		if v.has("parallel") {
			steps = append(steps, stepsOf(v.get("parallel"))...)
			continue
		}
		steps = append(steps, step{
			id: v.get("id").text, name: v.get("name").text, uses: strings.TrimSpace(v.get("uses").text), run: v.get("run"),
			dir: v.get("working-directory"), shell: v.get("shell"), with: v.get("with"), env: v.get("env"), condition: v.get("if"),
			mayFail: v.get("continue-on-error"),
		})
	}
	return steps
}

// eventsOf lists the events by which a workflow runs for an ordinary change.
func eventsOf(workflow value) (events []string) {
	on := workflow.get("on")
	for _, event := range []string{"pull_request", "push"} {
		filter := on.get(event)
		onlyTags := filter.has("tags") && !filter.has("branches") && !filter.has("branches-ignore")
		listed := on.kind != object && strings.Contains(" "+on.String()+" ", " "+event+" ")
		if listed || on.has(event) && !onlyTags {
			events = append(events, event)
		}
	}
	return events
}

// inputsOf gives the inputs that a reusable workflow or composite action declares, with the given values over their defaults.
func inputsOf(declared, given, contexts value) value {
	inputs := value{kind: object}
	for i, name := range declared.keys {
		inputs = inputs.with(name, resolve(declared.items[i].get("default"), contexts))
	}
	return inputs.plus(given)
}
