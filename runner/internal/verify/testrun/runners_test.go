//go:build ci

package testrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func withRunners(t *testing.T, files map[string]string) *project {
	if os.Getenv("RUNNERS_PATH") == "" {
		t.Fatal("RUNNERS_PATH is not set; source .ci/env.sh")
	}
	p := newProject(t, files)
	p.env = append(p.env, "PATH="+os.Getenv("RUNNERS_PATH")+":"+os.Getenv("PATH"), "JAVA_HOME="+os.Getenv("RUNNERS_JAVA_HOME"),
		"HOME="+t.TempDir(), "NO_COLOR=1", "npm_config_update_notifier=false")
	if files["package.json"] != "" {
		if err := os.Symlink(os.Getenv("RUNNERS_NODE_MODULES"), filepath.Join(p.root, "node_modules")); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func TestRealPytest(t *testing.T) {
	p := withRunners(t, map[string]string{"src/lib.py": "", "new/test_new.py": "from lib import missing", "tests/test_a.py": `
import os, pytest, lib
def test_hidden(pytester):
    assert "surehand-tests" not in str(os.environ["PATH"]) + os.environ["PYTHONPATH"]
    pytester.makepyfile("def test_inner(): assert 0")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
class TestSum:
    @pytest.mark.parametrize("n", [1, 2])
    def test_one(self, n): assert n == 1
@pytest.mark.xfail
def test_known(): assert 0
def test_late(): from lib import missing`})
	p.env = append(p.env, "PYTEST_ADDOPTS=-p pytester --tb=line --junitxml=out.xml")
	got := p.expectUnseen("PYTHONPATH=src pytest -q tests", 1, `passed tests/test_a.py::TestSum::test_one[1]
		failed tests/test_a.py::TestSum::test_one[2]
		passed tests/test_a.py::test_hidden
		skipped tests/test_a.py::test_known
		unbuilt tests/test_a.py::test_late`)
	p.hasFile(got, "tests/test_a.py::test_hidden", "tests/test_a.py")
	p.env = append(p.env, "PYTEST_ADDOPTS=", "PYTHONPATH="+filepath.Join(p.root, "src"))
	p.write(map[string]string{"broken/conftest.py": "import missing"})
	p.expect(`python -m pytest new; pytest broken; cd tests; "${RUNNERS_PATH%%:*}/pytest" -x -k 'one or known'`, 1, `passed tests/test_a.py::TestSum::test_one[1]
		failed tests/test_a.py::TestSum::test_one[2]
		no build: broken
		no build: new/test_new.py`)
}

func TestRealUnittest(t *testing.T) {
	p := withRunners(t, map[string]string{"test_new.py": "import missing", "test_a.py": `
import unittest
class A(unittest.TestCase):
    def test_good(self):
        inner = unittest.TestResult()
        inner.startTestRun()
        unittest.FunctionTestCase(lambda: 1 / 0).run(inner)
    def test_parts(self):
        for n in 1, 2:
            with self.subTest(n): self.assertEqual(n, 1)
    @unittest.expectedFailure
    def test_known(self): self.fail()`})
	p.expectUnseen("python -m unittest", 1, `passed test_a.py::A::test_good
		skipped test_a.py::A::test_known
		failed test_a.py::A::test_parts
		no build: test_new.py`)
}

func TestRealPythonSeesItsOwnPath(t *testing.T) {
	p := withRunners(t, map[string]string{"src/sitecustomize.py": "print('own')", "show.py": "import sys; print(sys.path)",
		"check.sh": `PYTHONPATH=${PYTHONPATH:-src} python show.py`})
	p.expectUnseen("./check.sh", 0, "")
}

// The same tests in each runner's words. The child's output and the tests' environment must show nothing of the hooks.
const javascriptTests = `
describe('sum', () => {
  it('adds', () => assert.equal(execSync('node -p "[process.env.PATH, process.env.NODE_OPTIONS].join().includes(\'surehand-tests\')"').toString() + process.argv.join().includes('surehand-tests'), 'false\nfalse'));
  it('twice', () => {});
  it('twice', () => assert.fail('no'));
  it.skip('later', () => {});
});`

const (
	required          = "const assert = require('assert'), {execSync} = require('child_process');"
	javascriptResults = `passed test/a.test.js::sum > adds
		skipped test/a.test.js::sum > later
		passed test/a.test.js::sum > twice
		failed test/a.test.js::sum > twice #2
		`
)

func TestRealJest(t *testing.T) {
	p := withRunners(t, map[string]string{"test/a.test.js": required + javascriptTests, "test/b.test.js": "require('./missing')",
		"own.js":       "module.exports = class { onRunComplete(_, all) { console.log('own reporter', all.numTotalTests) } }",
		"package.json": `{"scripts": {"test": "NODE_OPTIONS=--no-warnings jest -i"}, "jest": {"reporters": ["./own.js"], "transform": {}}}`})
	got := p.expectUnseen("npm test", 1, javascriptResults+"no build: test/b.test.js")
	p.hasFile(got, "test/a.test.js::sum > adds", "test/a.test.js")
}

func TestRealVitest(t *testing.T) {
	p := withRunners(t, map[string]string{"test/b.test.js": "import './missing'", "package.json": `{"type": "module"}`,
		"test/a.test.js":   "import assert from 'assert'; import {execSync} from 'child_process'; import {describe, it} from 'vitest';" + javascriptTests,
		"vitest.config.js": "export default {cacheDir: '.cache', test: {reporters: [{onTestRunEnd() { console.log('own reporter') }}, ['junit', {outputFile: 'junit.xml'}]]}}"})
	p.expectUnseen("vitest run --configLoader native", 1, javascriptResults+"no build: test/b.test.js")
}

func TestRealMocha(t *testing.T) {
	p := withRunners(t, map[string]string{"test/a.test.js": required + javascriptTests, "package.json": `{"mocha": {"timeout": 60000, "reporter": "tap", "require": "./own.js"}}`,
		"own.js": "console.log('own file')", "new/b.test.js": "require('./missing')"})
	p.expectUnseen("mocha", 1, javascriptResults)
	p.expect("mocha --no-warnings; cd new && mocha --no-package b.test.js", 1, javascriptResults+"no build: new")
}

func TestRealNodeTest(t *testing.T) {
	p := withRunners(t, map[string]string{"test/a.test.js": required + "const {describe, it} = require('node:test');" + javascriptTests,
		"test/b.test.js": "require('./missing')", "test/c.test.js": "require('node:test')('known', {todo: true}, () => { throw 1 })"})
	p.expectUnseen("node --test --test-reporter=tap", 1, javascriptResults+"skipped test/c.test.js::known\nno build: test/b.test.js")
	p.expect("node test/a.test.js", 1, javascriptResults)
}

func TestRealCargo(t *testing.T) {
	const same = "#[test] fn same() {}"
	p := withRunners(t, map[string]string{"rust/Cargo.toml": "[workspace]\nmembers = ['a', 'b']\nresolver = '2'",
		"rust/a/Cargo.toml": "[package]\nname = 'a'\nedition = '2021'\n[lib]\ntest = false", "rust/a/tests/it.rs": same,
		"rust/a/src/lib.rs": "/// ```\n/// a::f();\n/// ```\npub fn f() {}",
		"rust/b/Cargo.toml": "[package]\nname = 'b'\nedition = '2021'",
		"rust/b/tests/it.rs": same + `#[test] #[ignore = "slow"] fn later() {} #[test] #[should_panic] fn panics() { panic!() }
			#[test] fn bad() { println!("test inner ... ok"); panic!() }`})
	const want = `passed rust/a/src/lib.rs::f (doc)
		passed rust/a/tests/it.rs::same
		failed rust/b/tests/it.rs::bad
		skipped rust/b/tests/it.rs::later
		passed rust/b/tests/it.rs::panics
		passed rust/b/tests/it.rs::same`
	for _, verbosity := range []string{"", "--verbose", "-vv"} {
		p.expect("cd rust && cargo test --offline --no-fail-fast "+verbosity, 101, want)
	}
	p.write(map[string]string{"rust/b/tests/it.rs": "#[test] fn new() { missing() }"})
	p.expect("cd rust && cargo test --offline", 101, "no build: .")
}

const (
	javaFile  = "core/src/test/java/com/example/SumTest.java"
	javaTests = `package com.example;
import org.junit.jupiter.api.*;
class SumTest {
  @Test void adds() { System.out.println("<testcase name='printed'/>"); }
  @Test void bad() { Assertions.fail(); }
  @Test @Disabled void later() {}
}`
	javaResults = "passed core/com.example.SumTest::adds()\nfailed core/com.example.SumTest::bad()\nskipped core/com.example.SumTest::later()"
)

func TestRealMaven(t *testing.T) {
	pom, err := os.ReadFile("../../../../.ci/stand-ins/pom.xml")
	if err != nil {
		t.Fatal(err)
	}
	p := withRunners(t, map[string]string{"core/pom.xml": string(pom), javaFile: javaTests, "core/src/test/resources/fixture.xml": staleReport})
	const script = `mvn -o -q -f core -Dmaven.repo.local="$RUNNERS_MAVEN_REPOSITORY" test`
	p.hasFile(p.expect(script, 1, strings.ReplaceAll(javaResults, "()", "")), "core/com.example.SumTest::adds", javaFile)
	p.write(map[string]string{javaFile: "class SumTest { Missing m; }"})
	p.expect(script, 1, "no build: .")
}

func TestRealGradle(t *testing.T) {
	p := withRunners(t, map[string]string{"settings.gradle": "include 'core'", javaFile: javaTests, "core/build.gradle": `apply plugin: 'java'
dependencies { testImplementation fileTree(dir: System.getenv('RUNNERS_MAVEN_REPOSITORY'), includes: ['org/junit/**/*.13.4.jar', 'org/opentest4j/**/*.jar', 'org/apiguardian/**/*.jar']) }
test { useJUnitPlatform() }`})
	p.env = append(p.env, "GRADLE_USER_HOME="+t.TempDir())
	p.expect("gradle --offline --no-daemon test", 1, javaResults)
}
