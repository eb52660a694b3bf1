package language

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const vitestConfigs list = "vitest.config.ts vitest.config.mts vitest.config.js vitest.config.mjs vite.config.ts"

func recognizeNode(c command) verdict {
	verb, _ := c.subcommand("")
	switch c.program {
	case "npm", "pnpm", "yarn":
		return c.packageManager()
	case "npx", "nyc", "c8":
		if verb == "report" || verb == "check-coverage" {
			return c.is(harmless)
		}
		return c.run(c.operands("-p --package -r --reporter --require -x --exclude --include --lines"))
	case "node", "tsx":
		return c.nodeProgram()
	case "turbo", "lerna", "nx":
		return c.taskRunner()
	case "run-s", "run-p", "npm-run-all", "concurrently":
		return c.severalScripts()
	case "vitest":
		return c.vitest(verb)
	case "tsc", "vue-tsc":
		if c.has("--noEmit") {
			return c.is(Lint)
		}
		return c.is(Build)
	case "react-scripts":
		return c.is(verbs{test: "test", build: "build"}.kind(verb))
	}
	// The others drive browsers.
	return c.is(unfit)
}

// vitest runs every project of its config unless one is named, and a project may drive a browser.
func (c command) vitest(verb string) verdict {
	project := c.option("--project")
	inBrowser := func(name string) bool { return match(code(c.file(name)), `(browser:\s*\{[^}]*enabled:\s*true)`) != "" }
	if list("watch dev bench").has(verb) || byName(project) == unfit || project == "" && slices.ContainsFunc(vitestConfigs.all(), inBrowser) {
		return c.is(unfit)
	}
	return c.is(Test)
}

func (c command) packageManager() verdict {
	c.dir = path.Join(c.dir, c.option("--prefix -C --dir --cwd"))
	options := list("--prefix --cwd --filter -F -w --workspace")
	if c.program == "pnpm" {
		options = "-C --dir --filter -F" // its -w takes no value
	}
	verb, rest := c.subcommand(options)
	switch {
	case list("ci install i clean-install").has(verb), verb == "" && c.program == "yarn" && !c.has("-v --version"):
		return c.is(Install)
	case verb == "publish":
		return c.is(Publish)
	case verb == "audit" || verb == "dedupe":
		return c.is(Lint)
	case list("exec dlx x").has(verb):
		return c.run(rest.operands(""))
	case verb == "workspaces", verb == "workspace", c.has("-r --recursive --workspaces -ws --filter -F --workspace"):
		return c.taskRunner()
	case verb == "run" || verb == "run-script":
		verb, rest = rest.subcommand(options)
	case verb == "t":
		verb = "test"
	}
	if c.scripts()[verb] == "" && c.program != "npm" && verb != "" {
		return c.run(append([]string{verb}, rest.args...))
	}
	return c.packageScript(verb)
}

func (c command) scripts() map[string]string {
	if c.file("package.json") == "" {
		return nil
	}
	return decode[packageJSON](c.files, path.Join(c.dir, "package.json"), unmarshalJSON).Scripts
}

func (c command) packageScript(name string) verdict {
	scripts := c.scripts()
	if scripts[name] == "" {
		return c.is(Unknown)
	}
	return c.task(name, slices.Concat(c.script(scripts["pre"+name]), c.script(scripts[name]), c.script(scripts["post"+name])))
}

// task judges a named script by its commands, and by its name where they leave room.
func (c command) task(name string, verdicts []verdict) verdict {
	v, guess := loosely(verdicts), byName(name)
	unsure := slices.ContainsFunc(verdicts, func(v verdict) bool { return v.kind == Unknown })
	switch {
	case v.kind < unfit && (guess >= unfit || guess == Lint), v.kind < guess && unsure:
		return c.is(guess)
	case v.kind == harmless && unsure:
		return c.is(Unknown)
	case v.language != "" && written(v.language) != written(c.language):
		return v
	}
	return c.is(v.kind)
}

func (c command) nodeProgram() verdict {
	operands := c.operands("-r --require --import --loader")
	switch {
	case c.has("--test"):
		return c.is(Test)
	case c.has("--run"):
		return c.packageScript(c.option("--run"))
	case strings.Contains(firstOf(operands), "node_modules/"):
		return c.run(append([]string{strings.TrimSuffix(operands[0], ".js")}, operands[1:]...))
	}
	return c.is(Unknown)
}

// taskRunner judges the tasks that run in each member of a workspace. Only their names are known.
func (c command) taskRunner() verdict {
	var verdicts []verdict
	for i, arg := range c.args {
		if name, found := strings.CutPrefix(arg, "--target="); found {
			arg = name
		}
		namesMember := i > 0 && list("--filter -F --workspace workspace --scope --exclude").has(c.args[i-1])
		if !namesMember && !strings.HasPrefix(arg, "-") {
			verdicts = append(verdicts, c.memberScript(arg))
		}
	}
	return c.is(loosely(verdicts).kind)
}

// memberScript judges a task by its name, or by its script where a filter names the member's folder.
func (c command) memberScript(name string) verdict {
	member := c
	member.dir = path.Join(c.dir, c.option("--filter -F --workspace"))
	if member.dir != path.Join(c.dir) && member.scripts()[name] != "" {
		return member.packageScript(name)
	}
	return c.is(byName(name))
}

// severalScripts follows npm-run-all's patterns, and concurrently's commands.
func (c command) severalScripts() verdict {
	var verdicts []verdict
	names := slices.Sorted(maps.Keys(c.scripts()))
	for _, arg := range c.args[:min(len(c.args), maxFollowed)] {
		if strings.Contains(arg, " ") && c.program == "concurrently" {
			verdicts = append(verdicts, c.script(arg)...)
		}
		pattern := strings.ReplaceAll(strings.TrimPrefix(firstOf(strings.Fields(arg)), "npm:"), "**", "*")
		for _, name := range names {
			if matched, _ := path.Match(pattern, name); matched && *c.followed < maxFollowed {
				*c.followed++
				verdicts = append(verdicts, c.packageScript(name))
			}
		}
	}
	return c.is(loosely(verdicts).kind)
}
