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
	selector = text.Pattern(`^(?:--?(?:run|bench|fuzz)|-k|-pl|-Dtest|--(?:shard\S*|splits?|partitions?|group|filter|only\S*-?changed|only|grep|tests?|projects|package|` +
		`lib|doc|bins?|examples?|benches|no-run|no-default-features|target|testPathPatterns?|testNamePattern|changed|since|affected|collect-only))(?:=|$)`)
	// sideWork matches a job, folder or command for something other than the main suite.
	sideWork = text.Pattern(`(?i)(?:^|[^a-z])(?:e2e|end.to.end|integration|acceptance|smoke|browsers?|playwright|cypress|bench\w*|perf|fuzz\w*|docs?|doctests?|examples?|` +
		`website|lint\w*|types?|typing|typecheck|mypy|dts|nightly|canary|beta|unstable|miri|wasm|cross|msrv|min|minimal|minimum|lowest|legacy|downstream|\w*compat\w*|` +
		`release|publish|deploy\w*|codeql|sanitizers?|[atm]san|valgrind|native|pypy|jruby|windows|macos|android|ios|no.std)(?:$|[^a-z])`)
	// everywhere matches the programs that come with a language's image.
	everywhere = text.Pattern(`/|^(?:go|cargo|node|npm|npx|bun|bunx|deno|python3?|pip3?|ruby|bundle|rake|gem|java|dotnet|php|mix|make|bash|sh)$`)
	// taskRunner matches those whose recipes may need any tool.
	taskRunner = text.Pattern(`^(?:make|just|task)$`)
)

// flawOfTest says why a test command cannot be the check, if it cannot.
func (s *script) flawOfTest(c command) string {
	switch {
	case s.varies || s.isPartial(c):
		return partial
	case s.depth == 0 && (!s.available(c) || s.gaps && taskRunner().MatchString(c.words[0])):
		return "may need a tool from a step that was passed over"
	}
	return ""
}

func (s *script) isPartial(c command) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(words, word) })
	}
	// The flags of a launcher, as in `uv run --group dev pytest`, pick no tests.
	own := c.words
	if c.words[0] == "uv" {
		own = own[max(slices.IndexFunc(own, func(word string) bool { return word == "pytest" || word == "tox" }), 0):]
	}
	if slices.ContainsFunc(own, selector().MatchString) || sideWork().MatchString(c.dir+" "+strings.Join(operands(c.words), " ")) {
		return true
	}
	switch {
	case c.words[0] == "cargo":
		manifest := s.textOf(path.Join(c.dir, "Cargo.toml"))
		return has("-p", "--manifest-path") || !has("--workspace", "--all") && strings.Contains(manifest, "[workspace]") && strings.Contains(manifest, "[package]")
	case c.words[0] == "go":
		return !slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(" "+word, " ./...") })
	}
	// A path below the tests' own folder names some of them.
	return slices.ContainsFunc(operands(c.words)[1:], func(word string) bool {
		top, below, _ := strings.Cut(path.Clean(word), "/")
		return below != "" && (top == "test" || top == "tests" || top == "spec") && !strings.Contains(below, "*") && !strings.Contains(below, "run")
	})
}

// operands are the program and those of its words that are not flags, nor plainly a flag's value.
func operands(words []string) []string {
	kept := words[:1:1]
	for i, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && (!strings.HasPrefix(words[i], "-") || strings.Contains(words[i], "=") || words[i] == "-e" || words[i] == "-v") {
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

// available reports whether a command's program will be in the sandbox.
func (t *trace) available(c command) bool {
	program := programOf(c)
	_, provided := language.Provide(program)
	return provided || everywhere().MatchString(program) || slices.ContainsFunc(t.commands, func(earlier command) bool {
		return earlier.role == installing && (strings.Contains(earlier.line, program) || c.language == source.Python && earlier.language == source.Python)
	})
}

// suiteOf picks a language's test commands that together run its suite once.
func suiteOf(commands []command, l source.Language) (suite []command) {
	var seen []string
	for _, c := range commands {
		if c.role != runsTests || c.language != l || c.flaw != "" {
			continue
		}
		key := c.dir + " " + strings.Join(operands(c.words), " ")
		if i := slices.Index(seen, key); i < 0 {
			seen, suite = append(seen, key), append(suite, c)
		} else if sideWork().MatchString(suite[i].line) && !sideWork().MatchString(c.line) {
			suite[i] = c
		}
	}
	return suite
}
