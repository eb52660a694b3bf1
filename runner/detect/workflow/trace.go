package workflow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// ownChoice matches a condition that turns on the job's own settings. Any other that cannot be decided, such as which
// paths changed, is taken to hold.
var ownChoice = text.Pattern(`\b(?:matrix|inputs|env|vars|secrets)\.|labels|commit\.message`)

// trace follows one job, in one combination of its matrix, through its steps.
type trace struct {
	*reader
	found source.Environment
	// file is the workflow, from names the job, and where the step that is being followed.
	file, from, where string
	// env holds the job's variables, with those that steps have added.
	env      value
	commands []command
	// choices are the values of the matrix, other than versions, that other combinations do not have.
	choices []string
	// tools are the programs that actions bring.
	tools []string
	// distrusted are the languages whose commands cannot be taken as a whole. The empty one stands for all.
	distrusted []source.Language
	// gaps is set once something that might prepare the tests has been passed over.
	gaps bool
	// otherSources is set once the job takes packages from beyond its distribution.
	otherSources bool
	// refused says what the script file that is being read does that no step may.
	refused string
	// builtImage is set once the job builds an image, which no service could pull.
	builtImage bool
	// foreign is set where the job's container or its work is not one that a sandbox has.
	foreign bool
}

// follow traces a job. names are those of its file, itself and its callers.
func (r *reader) follow(file string, j job, contexts value, names string) outcome {
	from := file + ", job " + j.id
	t := &trace{reader: r, file: file, from: from, where: from, choices: append(contexts.get("matrix").choices(), contexts.get("inputs").choices()...)}
	t.env = contexts.get("env").plus(resolve(j.env, contexts))
	t.container(resolve(j.container, contexts))
	contexts = t.services(resolve(j.services, contexts.with("env", t.env)), contexts)
	if j.uses != "" {
		t.passOver("it calls %s, which is not in this repository, or is nested too deep", j.uses)
	}
	t.steps(j.steps, contexts, j.defaults, 0)
	o := t.conclude(j.id == copilotJob)
	o.file, o.job, o.calls, o.names = file, j.id, j.uses, names
	o.special = t.foreign || j.deploysTo.kind != null
	return o
}

func (t *trace) passOver(format string, arguments ...any) {
	remark := source.Remark{Where: t.where, Text: fmt.Sprintf(format, arguments...)}
	if !slices.Contains(t.found.PassedOver, remark) {
		t.found.PassedOver = append(t.found.PassedOver, remark)
	}
}

// shown quotes a command for a person, with an ellipsis for what is not known.
func shown(line string) string {
	return "`" + text.Clip(strings.NewReplacer(unknownMark, "…", secretMark, "…", workspaceMark, ".").Replace(line), 70) + "`"
}

// doubt notes that the tests need something that will not be there. What comes after the tests does not matter to them.
func (t *trace) doubt(reason string) {
	if t.tested() || len(t.found.Doubts) > 0 {
		t.passOver("%s", reason)
		return
	}
	t.found.Doubts = append(t.found.Doubts, source.Remark{Where: t.where, Text: reason})
}

func (t *trace) tested() bool {
	return slices.ContainsFunc(t.commands, func(c command) bool { return c.role == runsTests })
}

// distrust leaves a language to its own commands, unless its tests have run already.
func (t *trace) distrust(l source.Language) {
	if !t.tested() {
		t.distrusted = append(t.distrusted, l)
	}
}

// steps follows the steps of a job or a composite action.
func (t *trace) steps(steps []step, contexts, defaults value, depth int) {
	for _, s := range steps {
		if !t.spend(1 + len(s.env.keys) + len(s.run.text)>>10) {
			return
		}
		t.where = t.from + ", step " + s.describe()
		own := resolve(s.env, contexts.with("env", t.env))
		inStep := contexts.with("env", t.env.plus(own))
		switch runs := condition(s.condition, inStep); {
		case !runs.known() && (ownChoice().MatchString(s.condition.text) || strings.Contains(runs.text, secretMark)):
			t.passOver("its condition cannot be decided")
		case runs.known() && !runs.truthy():
		case s.uses != "":
			t.action(s, inStep, own, depth)
		default:
			t.run(s, inStep, defaults, own)
		}
		// Nothing is cached in a new sandbox.
		if outputs := texts("cache-hit", ""); s.id != "" && strings.Contains(s.uses, "cache") {
			contexts = contexts.with("steps", contexts.get("steps").with(s.id, value{}.with("outputs", outputs)))
		}
	}
}

func (t *trace) run(s step, contexts, defaults, own value) {
	setting := func(v value, key string) value {
		if v.kind == null {
			v = defaults.get(key)
		}
		return resolve(v, contexts)
	}
	body, dir := resolve(s.run, contexts), setting(s.dir, "working-directory")
	shell, _, _ := strings.Cut(cmp.Or(setting(s.shell, "shell").text, "bash"), " ")
	if name := path.Base(shell); name != "bash" && name != "sh" && name != "pwsh" {
		t.gaps = true
		t.passOver("it is not written for a shell")
		return
	}
	sh := &script{trace: t, own: own, mayFail: resolve(s.mayFail, contexts).text == "true", dir: inside("", dir.text)}
	sh.read(body.text)
}

// inside joins dir and to as a path from the repository's root. It is unknown if it leads outside.
func inside(dir, to string) string {
	if rest, fromRoot := strings.CutPrefix(to, workspaceMark); fromRoot {
		dir, to = "", "."+rest
	}
	joined := path.Join(".", dir, to)
	switch {
	case strings.ContainsAny(dir+to, openMark+"$~`\\") || path.IsAbs(to) || strings.HasPrefix(joined+"/", "../"):
		return unknownMark
	case joined == ".":
		return ""
	}
	return joined
}

// composite follows an action of the repository's own.
func (t *trace) composite(dir string, given, contexts, own value, depth int) {
	file := path.Join(dir, "action.yml")
	if !t.files.Has(file) {
		file = path.Join(dir, "action.yaml")
	}
	action := t.load(file)
	if action.get("runs").get("using").text != "composite" || depth >= maxNesting {
		t.gaps = true
		t.passOver("it is not a composite action, or is nested more than %d deep", maxNesting)
		return
	}
	steps := stepsOf(action.get("runs").get("steps"))
	for i := range steps {
		steps[i].env = own.plus(steps[i].env)
	}
	contexts = contexts.with("github", contexts.get("github").with("action_path", textValue(path.Join(workspaceMark, dir))))
	t.steps(steps, contexts.with("inputs", inputsOf(action.get("inputs"), given, contexts)), value{}, depth+1)
}
