package workflow

import (
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

const partial = "runs only a part of the suite"

var (
	// selector matches a flag that picks some of the tests.
	selector = text.Pattern(`^(?:--?(?:run|bench|fuzz|list)|-k|-pl|-Dtest|--(?:shard\S*|splits?|partitions?|group|filter|only\S*-?changed|only|grep|tests?|testsuite|projects?|package|packages|` +
		`lib|doc|bins?|examples?|benches|no-run|no-default-features|target|testPathPatterns?|testNamePattern|changed|since|affected|collect-only))(?:=|$)`)
	// sideWork matches a job, folder or command for something other than the main suite.
	sideWork = text.Pattern(`(?i)(?:^|[^a-z])(?:e2e|end.to.end|integration|acceptance|smoke|browsers?|playwright|cypress|bench\w*|perf|fuzz\w*|docs?|doctests?|examples?|` +
		`website|lint\w*|types?|typing|typecheck|mypy|dts|nightly|canary|beta|unstable|miri|wasm|cross|msrv|min|minimal|minimum|lowest|legacy|downstream|\w*compat\w*|` +
		`phpstan|psalm|static|analysis|style|release|publish|deploy\w*|codeql|sanitizers?|[atm]san|valgrind|native|pypy|jruby|windows|macos|android|ios|no.std)(?:$|[^a-z])`)
	// someTests matches a single test file, or a path below the tests' own folder.
	someTests  = text.Pattern(`^(?:\./)?(?:tests?|spec)/[^*]+$|^[^*]*(?:test_\w+\.py|[._](?:test|spec)\.\w+)(?:$|:)`)
	valuedFlag = text.Pattern(`^(?:-[cCfFjnW]|-?-(?:tags|timeout|count|features|exclude\S*|ignore|config\S*|framework|file|format|python|with|extra|cov\S*|reporters?|logger|settings|require|verbosity))$`)
	// doesMore matches a test command that installs as it goes, sets a bar for coverage, or needs a coverage tool.
	doesMore = text.Pattern(`(?:^| )(?:tox|nox|hatch|coveralls\S*|llvm-cov|tarpaulin)(?: |$)|fail-under|--check-coverage|(?:phpunit|pest|artisan) .*--coverage`)
	// onlyTests matches the goals of Maven or Gradle that neither lint nor package.
	onlyTests      = text.Pattern(`^(?:clean )?test$`)
	compiledPython = text.Pattern(`(?i)maturin|cython|pybind11|nanobind|scikit.build|mesonpy|setuptools.rust|ext_modules`)
	installsCopy   = text.Pattern(`^\./\w|^dist/|\.whl$|^--no-editable$`)
	ownPackage     = text.Pattern(`^((?:\S+ -m |uv )?pip3? install(?: .*)?) (["']?\.(?:\[[^]]*\])?["']?(?: |$))`)
	copyInRecipe   = text.Pattern(`(?m)pip3? install(?: -[^e\s]\S*)* ["']?\.(?:$|[\s["'])`)
	copyInList     = text.Pattern(`(?m)^\.(?:$|[\s[/])`)
	// everywhere matches the programs that come with a language's image.
	everywhere = text.Pattern(`/|^(?:go|cargo|node|npm|npx|bun|bunx|deno|python3?|pip3?|ruby|bundle|rake|gem|java|dotnet|php|mix|make|bash|sh)$`)
	// fillsPython matches what may install for a bare python or pytest, and hidesPython what installs into a virtual environment.
	fillsPython = text.Pattern(`\bpip3? install |^make\b`)
	hidesPython = text.Pattern(`^(?:poetry|pdm|pipenv|uv (?:sync|venv))\b`)
	// taskRunner matches those whose recipes may need any tool.
	taskRunner = text.Pattern(`^(?:make|just|task)$`)
)

// flawOfTest says why a test command cannot be the check, if it cannot.
func (s *script) flawOfTest(c command) string {
	plain := strings.Join(c.words, " ")
	switch {
	case s.isPartial(c) || s.leadsToParts(c):
		return partial
	case s.mayFail:
		return "is allowed to fail"
	case doesMore().MatchString(plain):
		return "also installs, or measures coverage"
	case c.language == source.Java && !onlyTests().MatchString(strings.Join(operands(c.words)[1:], " ")):
		return "runs more goals than test"
	case s.depth > 0:
	case c.language == source.Python && compiledPython().MatchString(s.textOf(path.Join(c.dir, "pyproject.toml"))+s.textOf(path.Join(c.dir, "setup.py"))):
		return "would not rebuild the compiled code"
	case !s.available(c) || s.gaps && (c.language == source.C || taskRunner().MatchString(c.words[0])):
		return "may need something from a step that was passed over"
	}
	return ""
}

// flawOfInstall says why a command cannot be part of setup, if it cannot.
func (s *script) flawOfInstall(c command) string {
	const missing = "needs files that an earlier step makes"
	if !s.files.Has(path.Join(c.dir, ".")) {
		return missing
	}
	if c.language != source.Python {
		return ""
	}
	// Only a command of the workflow itself can be made editable.
	copies := slices.ContainsFunc(append(operands(c.words), c.words[len(c.words)-1]), installsCopy().MatchString) && option(c.words, "-e", "--editable", "-r") == nil ||
		s.depth > 0 && editable(c.line) != c.line ||
		c.words[0] == "make" && copyInRecipe().MatchString(s.textOf(path.Join(c.dir, "Makefile")))
	for _, file := range option(c.words, "-r", "--requirement") {
		if !s.files.Has(path.Join(c.dir, file)) {
			return missing
		}
		copies = copies || copyInList().MatchString(s.textOf(path.Join(c.dir, file)))
	}
	if copies {
		return "installs a copy of the code, which a change would not reach"
	}
	return ""
}

// editable makes pip link to the project's own package. A copy, made at setup, would be tested in the place of the changed code.
func editable(line string) string {
	match := ownPackage().FindStringSubmatch(line)
	if match == nil || strings.HasSuffix(match[1], " -e") || strings.HasSuffix(match[1], " --editable") {
		return line
	}
	return match[1] + " -e" + line[len(match[1]):]
}

func (s *script) isPartial(c command) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(words, word) })
	}
	// The flags of a launcher, as in `uv run --group dev pytest`, pick no tests.
	own := c.words
	if c.words[0] == "uv" {
		own = own[max(slices.Index(own, "pytest"), 0):]
	}
	targets := c.dir + " " + strings.Join(operands(own), " ")
	isChosen := func(choice string) bool { return choice != "test" && strings.Contains(targets, choice) }
	if slices.ContainsFunc(own, selector().MatchString) || sideWork().MatchString(targets) || slices.ContainsFunc(s.choices, isChosen) {
		return true
	}
	if at := slices.Index(own, "pytest"); at >= 0 && slices.ContainsFunc(option(own[at:], "-m"), func(marks string) bool { return !strings.HasPrefix(marks, "not ") }) {
		return true
	}
	switch c.words[0] {
	case "cargo":
		manifest := s.textOf(path.Join(c.dir, "Cargo.toml"))
		whole := has("--workspace", "--all") || !strings.Contains(manifest, "[workspace]") || !strings.Contains(manifest, "[package]")
		return !whole || has("-p", "--manifest-path") || len(operands(c.words)) > 2 && c.words[1] == "test"
	case "go", "gotestsum":
		return !slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(" "+word, " ./...") })
	}
	return slices.ContainsFunc(operands(own)[1:], someTests().MatchString) && !has("runtests.py", "tests/runtests.py")
}

// leadsToParts reports whether a make target or a package script names only some packages or files of the suite.
func (s *script) leadsToParts(c command) bool {
	tests := slices.DeleteFunc(language.Follow(s.files, c.dir, c.words), func(call language.Call) bool { return call.Kind != language.Test })
	return len(tests) == 1 && (tests[0].Words[0] == "go" && s.isPartial(command{words: tests[0].Words, dir: c.dir}) ||
		!plainTest().MatchString(c.line) && namesOnlyParts(operands(tests[0].Words)[1:]))
}

func namesOnlyParts(targets []string) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool {
		return !someTests().MatchString(target) || strings.HasSuffix(target, "runtests.py")
	})
}

// operands are the program and those of its words that are neither flags nor the values of well-known ones.
func operands(words []string) []string {
	kept := words[:1:1]
	for i, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && !valuedFlag().MatchString(words[i]) {
			kept = append(kept, word)
		}
	}
	return kept
}

// programOf names what must be installed for a command to run.
func programOf(c command) string {
	if c.words[0] == "cargo" && len(c.words) > 1 && !slices.Contains([]string{"test", "build", "fetch", "install", "check"}, c.words[1]) {
		return "cargo-" + c.words[1]
	}
	return c.words[0]
}

// available reports whether a command's program, and in Python the packages that it imports, will be in the sandbox.
func (t *trace) available(c command) bool {
	program := programOf(c)
	_, provided := language.Provide(program)
	if c.language == source.Python && !slices.Contains([]string{"uv", "poetry", "pdm", "pipenv"}, program) {
		return slices.ContainsFunc(t.commands, func(earlier command) bool { return fillsPython().MatchString(earlier.line) }) &&
			!slices.ContainsFunc(t.commands, func(earlier command) bool { return hidesPython().MatchString(earlier.line) })
	}
	return provided || everywhere().MatchString(program) || slices.ContainsFunc(t.commands, func(earlier command) bool {
		return earlier.role == installing && strings.Contains(earlier.line, program)
	})
}

// suiteOf picks a language's test commands that together run its suite once.
func suiteOf(commands []command, l source.Language) (suite []command) {
	var seen []string
	for _, c := range commands {
		if c.role != runsTests || c.language != l || c.flaw != "" {
			continue
		}
		key := c.dir + " " + strings.Join(append(operands(c.words), option(c.words, "--config")...), " ")
		if i := slices.Index(seen, key); i < 0 {
			seen, suite = append(seen, key), append(suite, c)
		} else if sideWork().MatchString(suite[i].line) && !sideWork().MatchString(c.line) {
			suite[i] = c
		}
	}
	return suite
}

// reportingFlag matches those that change what a test runner reports, and not what it runs.
var reportingFlag = text.Pattern(`^--?(?:cov|collect-?[cC]overage|report|verbose|ci$)`)

// withoutRepeats drops a run for coverage if another command comes down to all that it does.
func (t *trace) withoutRepeats(suite []command) []command {
	runs := func(c command) (all []string) {
		for _, call := range language.Follow(t.files, c.dir, c.words) {
			all = append(all, call.Dir+" "+strings.Join(slices.DeleteFunc(slices.Clone(call.Words), reportingFlag().MatchString), " "))
		}
		return all
	}
	// A script's arguments may pick a part, and are not followed.
	plain := slices.IndexFunc(suite, func(c command) bool { return plainTest().MatchString(c.line) })
	if plain < 0 {
		return suite
	}
	done := runs(suite[plain])
	return slices.DeleteFunc(suite, func(c command) bool {
		return strings.Contains(c.line, "cov") && !slices.ContainsFunc(runs(c), func(run string) bool { return !slices.Contains(done, run) })
	})
}

var plainTest = text.Pattern(`^\w+ (?:run )?test$`)
