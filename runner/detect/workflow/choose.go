package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

var (
	testName = text.Pattern(`(?i)test|spec|unit`)
	// variantJob matches the name of a job that runs the suite under some special condition.
	variantJob = text.Pattern(`(?i)[_-](?:with|without|against|using|under)[_-]`)
	// plainJob matches the names that a project gives its main test job.
	plainJob = text.Pattern(`(?i)^(?:(?:main|mix|npm|go|cargo|python|ruby|rust|run|unit|linux|ubuntu|unix|build|and|all|tests?|testing|ci|specs?|rspec|pytest|phpunit)[_-]?)+$`)
)

// choose joins the best job for the main language with the best for each other whose test commands were taken.
func choose(candidates []outcome, main source.Language) (env source.Environment) {
	languages := []source.Language{main}
	for _, o := range candidates {
		for _, l := range o.tested {
			if !slices.Contains(languages, l) {
				languages = append(languages, l)
			}
		}
	}
	var chosen []outcome
	for _, l := range languages {
		best, top := outcome{}, 0
		for _, o := range candidates {
			if score := o.score(l); score > top {
				best, top = o, score
			}
		}
		covered := slices.ContainsFunc(chosen, func(o outcome) bool { return slices.ContainsFunc(o.tested, sameFiles(l)) })
		if top == 0 || covered || l != main && (!slices.Contains(best.tested, l) || best.isSide() || len(best.Doubts) > 0) {
			continue
		}
		if isOneOfSeveral(best, candidates, l) {
			best = best.withoutCommands(l)
		}
		chosen = append(chosen, best)
		join(&env, best.Environment)
	}
	env.PassedOver = append(env.PassedOver, others(candidates, chosen)...)
	return env
}

// sameFiles matches the languages that run the same source files as l.
func sameFiles(l source.Language) func(source.Language) bool {
	scripts := []source.Language{source.Node, source.Bun, source.Deno}
	return func(other source.Language) bool {
		return other == l || slices.Contains(scripts, l) && slices.Contains(scripts, other)
	}
}

func (o outcome) isSide() bool { return o.special || sideWork().MatchString(o.names) }

// score says how likely a job is to run a language's main suite in a way that can be repeated. Zero is not at all.
func (o outcome) score(l source.Language) (score int) {
	step, taken := o.testsOf(l)
	tests := slices.Contains(o.tested, l)
	hasToolchain := slices.ContainsFunc(o.Toolchains, func(t source.Toolchain) bool { return t.Language == l })
	named := testName().MatchString(o.names)
	// A job whose test command is not understood still gives versions and services, if its name and toolchains fit.
	seemsTo := len(o.tested) == 0 && o.calls == "" && !sideWork().MatchString(o.names) &&
		(hasToolchain && (named || plainJob().MatchString(o.job)) || len(o.Toolchains) == 0 && named && plainJob().MatchString(o.job))
	if !tests && !seemsTo {
		return 0
	}
	// Each sign outweighs all that follow it.
	for _, sign := range []bool{true, !sideWork().MatchString(o.names), tests, !o.special, !variantJob().MatchString(o.job), hasToolchain || tests, len(o.Doubts) == 0, step.Dir == "", plainJob().MatchString(o.job),
		plainJob().MatchString(strings.Fields(o.names + " -")[0]), taken, named} {
		score *= 2
		if sign {
			score++
		}
	}
	return score
}

// isOneOfSeveral reports whether best has no sign of being the main job, and another runs other tests of the language.
func isOneOfSeveral(best outcome, candidates []outcome, l source.Language) bool {
	own, taken := best.testsOf(l)
	return taken && (sideWork().MatchString(best.job) || variantJob().MatchString(best.job) || (own.Dir != "" || !plainJob().MatchString(best.job)) && slices.ContainsFunc(candidates, func(o outcome) bool {
		step, taken := o.testsOf(l)
		return taken && (step.Dir != own.Dir || step.Run != own.Run) && o.from != best.from && !o.isSide()
	}))
}

// withoutCommands leaves a language to its own commands.
func (o outcome) withoutCommands(l source.Language) outcome {
	of := func(s source.Step) bool { return s.Language == l }
	o.Setup, o.Tests = slices.DeleteFunc(slices.Clone(o.Setup), of), slices.DeleteFunc(slices.Clone(o.Tests), of)
	o.PassedOver = append(slices.Clip(o.PassedOver), source.Remark{Where: o.from, Text: "its tests may be only a part of the suite, or a special run of it"})
	return o
}

// join adds what another job says. Where both name a thing, the first holds.
func join(env *source.Environment, more source.Environment) {
	if env.Image.From == "" && len(env.Toolchains)+len(env.Tests) == 0 {
		env.Image = more.Image
	}
	env.Toolchains = union(env.Toolchains, more.Toolchains, func(t source.Toolchain) string { return string(t.Language) })
	env.Packages = union(env.Packages, more.Packages, func(p source.Found[string]) string { return p.Value })
	env.Setup = union(env.Setup, more.Setup, func(s source.Step) string { return s.Dir + "\n" + s.Run })
	env.Tests = union(env.Tests, more.Tests, func(s source.Step) string { return string(s.Language) })
	env.Services = union(env.Services, more.Services, func(s source.Service) string { return s.Name })
	env.Env = union(env.Env, more.Env, func(v source.Variable) string { return v.Name })
	env.History, env.Submodules, env.LFS = cmp.Or(env.History, more.History), cmp.Or(env.Submodules, more.Submodules), cmp.Or(env.LFS, more.LFS)
	env.PassedOver, env.Doubts = append(env.PassedOver, more.PassedOver...), append(env.Doubts, more.Doubts...)
}

func union[T any](first, second []T, key func(T) string) []T {
	for _, item := range second {
		if !slices.ContainsFunc(first, func(earlier T) bool { return key(earlier) == key(item) }) {
			first = append(first, item)
		}
	}
	return first
}

// others names the jobs that run tests and were not chosen, a workflow file at a time.
func others(candidates, chosen []outcome) (remarks []source.Remark) {
	var files []string
	jobs := map[string][]string{}
	for _, o := range candidates {
		isChosen := slices.ContainsFunc(chosen, func(c outcome) bool { return c.from == o.from })
		if o.calls != "" && len(chosen) == 0 && (testName().MatchString(o.names) || plainJob().MatchString(o.job)) {
			remarks = union(remarks, o.PassedOver, func(r source.Remark) string { return r.Where })
		}
		if len(o.tested) == 0 || isChosen || slices.Contains(jobs[o.file], o.job) {
			continue
		}
		if jobs[o.file] == nil {
			files = append(files, o.file)
		}
		jobs[o.file] = append(jobs[o.file], o.job)
	}
	for _, file := range files {
		remarks = append(remarks, source.Remark{Where: file, Text: "the tests of these jobs are not taken as the main suite: " + strings.Join(jobs[file], ", ")})
	}
	return remarks
}
