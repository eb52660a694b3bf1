// Package workflow reads how a repository's tests run from its GitHub Actions workflows. It runs nothing.
package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	folder     = ".github/workflows"
	copilotJob = "copilot-setup-steps"

	maxFiles = 200
	// maxNesting is how deep reusable workflows, composite actions and scripts may call each other.
	maxNesting = 5
	// maxTried is how many of a matrix's combinations are followed through the steps.
	maxTried = 4
	// maxKeys is how many words a command may have, and how many entries a matrix may include and exclude.
	maxKeys = 500
	// maxWork counts the combinations, steps and commands that are looked at for one workflow file.
	maxWork = 20000
)

var otherSystem = text.Pattern(`(?i)windows|^win|macos|osx|darwin|^mac|bsd|(?:^|[^a-z])arm|aarch64`)

// Read returns what copilot-setup-steps.yml says, and what the CI jobs that run the tests say.
func Read(files *source.Files) (copilot, ci source.Environment) {
	r := &reader{files: files, parsed: map[string]value{}, inExpressions: map[string]map[string]bool{}, main: language.Main(files)}
	var candidates []outcome
	for _, name := range r.workflowFiles() {
		workflow := r.load(name)
		forCopilot := strings.TrimSuffix(path.Base(name), path.Ext(name)) == copilotJob
		events := eventsOf(workflow)
		if forCopilot {
			events = []string{"workflow_dispatch"}
		}
		r.work = 0
		found := r.jobs(name, caller{events: events})
		switch {
		case r.work > maxWork:
			files.CannotRead(name, fmt.Errorf("it comes to more than %d combinations, steps and commands", maxWork))
		case !forCopilot:
			candidates = append(candidates, found...)
		default:
			if i := slices.IndexFunc(found, func(o outcome) bool { return o.job == copilotJob }); i >= 0 {
				copilot = found[i].Environment
			}
		}
	}
	return copilot, choose(candidates, r.main)
}

// reader holds what all the jobs of a repository share.
type reader struct {
	files  *source.Files
	main   source.Language
	parsed map[string]value
	// inExpressions are the variables that each file uses as env.NAME.
	inExpressions map[string]map[string]bool
	work          int
}

// spend reports whether n more pieces of work are within the limit.
func (r *reader) spend(n int) bool {
	r.work += n
	return r.work <= maxWork
}

func (r *reader) workflowFiles() (names []string) {
	entries, err := fs.ReadDir(r.files, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.files.CannotRead(folder, err)
	}
	for _, entry := range entries {
		if extension := path.Ext(entry.Name()); !entry.IsDir() && (extension == ".yml" || extension == ".yaml") {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	if len(names) > maxFiles {
		r.files.CannotRead(folder, fmt.Errorf("it has more than %d workflows", maxFiles))
		return nil
	}
	return names
}

var envUse = text.Pattern(`\benv\.(\w+)`)

// load parses a workflow or an action once.
func (r *reader) load(name string) value {
	if v, seen := r.parsed[name]; seen {
		return v
	}
	v, err := parseYAML(r.files.Text(name))
	if err == nil && v.kind != null && v.get("jobs").kind != object && v.get("runs").kind != object {
		err = errors.New("it has neither the jobs of a workflow nor the runs of an action")
	}
	if err != nil {
		r.files.CannotRead(name, err)
		v = value{}
	}
	r.parsed[name], r.inExpressions[name] = v, map[string]bool{}
	for _, use := range envUse().FindAllStringSubmatch(v.String(), -1) {
		r.inExpressions[name][use[1]] = true
	}
	return v
}

// caller is what starts a workflow: events, and perhaps a job of another workflow.
type caller struct {
	events []string
	inputs value
	names  string
	depth  int
}

// jobs follows each job of a workflow that runs on Linux.
func (r *reader) jobs(file string, c caller) (found []outcome) {
	workflow := r.load(file)
	jobs := jobsOf(workflow)
	if slices.ContainsFunc(jobs, isSurehand) {
		return nil
	}
	for _, j := range jobs {
		for _, event := range c.events {
			contexts := contextsFor(event)
			contexts = contexts.with("inputs", inputsOf(workflow.get("on").get("workflow_call").get("inputs"), c.inputs, contexts))
			contexts = contexts.with("env", resolve(workflow.get("env"), contexts))
			if runs := condition(j.condition, contexts); (runs.truthy() || !runs.known()) && r.spend(1) {
				found = append(found, r.tryMatrix(file, j, contexts, c)...)
				break
			}
		}
	}
	return found
}

func isSurehand(j job) bool {
	return slices.ContainsFunc(j.steps, func(s step) bool { return strings.Contains(strings.ToLower(s.uses), "/surehand@") })
}

// tryMatrix follows the first few combinations that are for Linux. Among equals, choose takes the first.
func (r *reader) tryMatrix(file string, j job, contexts value, c caller) (found []outcome) {
	all, err := combinations(resolve(j.matrix, contexts))
	if err != nil {
		r.files.CannotRead(file, fmt.Errorf("in job %s, %w", j.id, err))
	}
	if !r.spend(len(all)) {
		return nil
	}
	tried := 0
	for _, combination := range all {
		contexts := contexts.with("matrix", combination)
		given := resolve(j.with, contexts)
		if slices.ContainsFunc(slices.Concat(resolve(j.runsOn, contexts).scalars(), given.scalars()), otherSystem().MatchString) {
			continue
		}
		names := strings.TrimSpace(c.names + " " + namesOf(file, j))
		before := len(found)
		if called, local := strings.CutPrefix(j.uses, "./"); local && c.depth < maxNesting && r.files.Has(called) {
			found = append(found, r.jobs(called, caller{c.events, given, names, c.depth + 1})...)
		} else {
			found = append(found, r.follow(file, j, contexts, names))
		}
		for i := before; i < len(found); i++ {
			found[i].special = found[i].special || oddness(combination) >= oddSign || resolve(j.mayFail, contexts).text == "true"
		}
		if tried++; tried == maxTried {
			break
		}
	}
	return found
}

// namesOf gives the words by which a job is judged. The title of a job called test may well mention a linter too.
func namesOf(file string, j job) string {
	names := strings.Replace(strings.TrimSuffix(path.Base(file), path.Ext(file)), "continuous-integration", "ci", 1) + " " + j.id
	if plainJob().MatchString(j.id) {
		return names
	}
	return names + " " + embedded().ReplaceAllString(j.name, "")
}

// contextsFor gives the contexts of a run on Linux. Any that is not named here is unknown.
func contextsFor(event string) value {
	github := texts("event_name", event, "workspace", workspaceMark, "token", secretMark, "sha", "HEAD")
	if event == "pull_request" {
		github = github.plus(texts("ref", "refs/pull/1/merge", "ref_type", "branch"))
	}
	runner := texts("os", "Linux", "arch", "X64", "debug", "")
	github.open, runner.open = true, true
	steps := value{kind: object, open: true}
	return value{kind: object, open: true}.with("github", github).with("runner", runner).with("secrets", textValue(secretMark)).with("steps", steps)
}

// describe names a step for a person.
func (s step) describe() string {
	action, _, _ := strings.Cut(s.uses, "@")
	line, _, _ := strings.Cut(strings.TrimSpace(s.run.text), "\n")
	return fmt.Sprintf("%q", text.Clip(strings.TrimSpace(cmp.Or(embedded().ReplaceAllString(s.name, ""), action, line)), 60))
}
