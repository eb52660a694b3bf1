// Package role says what a file is for, by the conventions for its path.
package role

import (
	"path"
	"slices"
	"strings"
)

// Role is what a file, or a part of one, is for.
type Role string

// Test, Fixture, Settings and Script judge a change. The others are judged.
const (
	Test Role = "test"
	// Fixture is what tests use: helpers, data, golden files and snapshots.
	Fixture Role = "fixture"
	// Settings are a test runner's.
	Settings Role = "settings"
	// Script is what the check goes through. No path says so by itself.
	Script Role = "script"

	Code Role = "code"
	Docs Role = "docs"
	// Dependencies are manifests and lock files.
	Dependencies Role = "dependencies"
)

// Judges reports whether the role decides what is tested.
func (r Role) Judges() bool { return r == Test || r == Fixture || r == Settings || r == Script }

const (
	settings = `conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml sitecustomize.py usercustomize.py tox.ini tox.toml
		noxfile.py .coveragerc jest.config.* jest.*.config.* jest.setup.* jest-setup.* vitest.config.* vitest.*.config.*
		vitest.workspace.* vitest.setup.* setuptests.* .mocharc* mocha.opts ava.config.* karma.conf.* playwright.config.*
		cypress.config.* .taprc .nycrc* .c8rc* .npmrc bunfig.toml go.work .rspec phpunit.xml* *.runsettings xunit.runner.json
		junit-platform.properties testng.xml nextest.toml ctestcustom.cmake`
	dependencies = `go.mod go.sum go.work.sum package.json package-lock.json npm-shrinkwrap.json pnpm-*.yaml *.lock *.lockb
		*.lockfile packages.lock.json pyproject.toml setup.py setup.cfg *requirements*.txt *requirements*.in pipfile cargo.toml
		pom.xml *.gradle *.gradle.kts gradle.properties *.versions.toml gemfile *.gemspec composer.json *.csproj
		directory.packages.props mix.exs`
	goldens = `*.golden *.golden.* *.snap *.ambr *.expected *.expected.* *.approved.* *.verified.*`
	// data names are those of fixtures only when the file is not source code.
	data        = `expected expected[._]* *_expected.* golden[._]* cases.* test_* testcases.* testdata.* *_cases.*`
	dataFolders = `testdata test_data __snapshots__ __fixtures__ __mocks__ testfixtures`
	testFolders = `test tests __tests__ __tests_dts__ e2e *.tests *.test *.unittests *_tests testutil testutils test_utils
		testhelper testhelpers test_helpers testsupport test_support`
	sources = `.go .py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .scala .groovy .cs .fs .rb .php .ex .exs
		.c .h .cc .cpp .cxx .hpp .swift .dart .lua .pl .sh .bash .bats .zig`
)

// Of is the role that a path from the repository's root suggests.
func Of(name string) Role {
	lower := strings.ToLower(name)
	module, _, isMain := strings.Cut("/"+lower, "/src/main/")
	switch {
	case under(lower, dataFolders) || Named(name, goldens):
		return Fixture
	case Named(name, settings) || under(lower, ".mvn") || under(lower, ".cargo") && Named(name, "config config.toml"):
		return Settings
	case isMain && !under(module+"/", testFolders):
		return Code
	case namedAsTest(name):
		return Test
	case Named(name, dependencies) && !under(lower, "fixtures") || under(lower, "requirements") && Named(name, "*.txt *.in"):
		return Dependencies
	case inTestFolder(name) && !Named(name, "readme*"):
		return Fixture
	case IsSource(name):
		return Code
	case Named(name, "*.md *.mdx *.rst *.adoc readme* license* licence* copying* notice authors* changelog* changes changes.txt") ||
		under(lower, "docs doc changelog.d") && Named(name, "*.txt *.png *.jpg *.gif *.svg *.html *.css"):
		return Docs
	case Named(name, data) && !under(lower, ".github") || under(lower, "fixtures golden goldens snapshots expected"):
		return Fixture
	}
	return Code
}

// namedAsTest goes by each language's own rule, so that test_server.go and latest.py are code.
func namedAsTest(name string) bool {
	base, extension := path.Base(name), path.Ext(name)
	switch strings.ToLower(extension) {
	case ".go":
		return strings.HasSuffix(base, "_test.go")
	case ".rs":
		return Named(name, "tests.rs test.rs *_test.rs *_tests.rs") || path.Base(path.Dir(name)) == "tests"
	case ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".php", ".swift":
		return matches(strings.TrimSuffix(base, extension), "*Test *Tests *TestCase") || inTestFolder(name) && matches(base, "Test* *IT.* *Spec.*")
	case ".py":
		return Named(name, "test_* *_test.py *_tests.py test.py tests.py")
	case ".bats", ".t", ".feature":
		return true
	}
	return IsSource(name) && Named(name, "*.test.* *.spec.* *.test-d.* *.cy.* *_test.* *_tests.* *_unittest.* *_spec.* test_* test.* tests.*")
}

func inTestFolder(name string) bool {
	lower := strings.ToLower(name)
	// A folder named spec holds a specification more often than tests, but for these languages.
	return under(lower, testFolders) || under(lower, "spec") && Named(name, "*.rb *.js *.lua") ||
		strings.Contains("/"+lower, "/spec/fixtures/") || strings.Contains("/"+name, "/src/") && under(name, "*Test")
}

// IsSource reports whether a file is written in a programming language.
func IsSource(name string) bool {
	return slices.Contains(strings.Fields(sources), strings.ToLower(path.Ext(name)))
}

// Named reports whether the last part of a path, in lower case, matches one of the globs, which spaces separate.
func Named(name, globs string) bool { return matches(strings.ToLower(path.Base(name)), globs) }

func under(name, globs string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return matches(folder, globs) })
}

// matches takes a hyphen for an underscore.
func matches(word, globs string) bool {
	word = strings.ReplaceAll(word, "-", "_")
	for glob := range strings.FieldsSeq(globs) {
		if matched, _ := path.Match(strings.ReplaceAll(glob, "-", "_"), word); matched {
			return true
		}
	}
	return false
}
