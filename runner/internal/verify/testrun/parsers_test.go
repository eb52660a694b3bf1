package testrun

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const staleReport = `<testsuite name="old"><testcase name="stale"/></testsuite>`

const junitSample = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!-- <testcase name="comment"/> -->
<testsuites><testsuite name="com.example.SumTest" tests="5">
  <testcase name="a > b &amp; c&#10;" classname="com.example.SumTest" time="0.02">
    <system-out><![CDATA[<testcase name='printed'/> ` + "\x1b" + `[0m]]]></system-out>
  </testcase>
  <testcase name="bad" classname="com.example.SumTest"><failure type="org.opentest4j.AssertionFailedError"/></testcase>
  <testcase name="bad" classname="com.example.SumTest"><error message="boom">at x</error></testcase>
  <testcase name="later"><skipped message="void later() is @Disabled"/></testcase>
  <testcase name="retried"><flakyFailure/></testcase>
</testsuite></testsuites>
`

const tapSample = `TAP version 13
# Subtest: sum
    # Subtest: adds
    ok 1 - adds \#1
    not ok 2 - bad
      ---
      error: |-
        ok 9 - quoted
      ...
    1..2
not ok 1 - sum
ok 2 - later # SKIP
not ok 3 - known # TODO soon
ok 4 skips nothing in 12ms
ok 5
ok  	example.com/m	0.01s
1..5
`

const cargoSample = `   Compiling a v0.0.0 (/work)
    Finished ` + "`test`" + ` profile [unoptimized + debuginfo] target(s) in 0.31s
     ` + "\x1b[1m\x1b[92mRunning\x1b[0m" + ` unittests src/lib.rs (target/debug/deps/a-0f6c2b1d9e8a7c34)

running 3 tests
test tests::later ... ignored, slow
test tests::loud ... some words
ok
test tests::bad ... FAILED

failures:

---- tests::bad stdout ----
test inner ... ok

test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s

   Doc-tests a

running 2 tests
test src/lib.rs - f (line 1) ... ok
test src/lib.rs - f (line 5) - compile fail ... ok
`

const goVerboseSample = `=== RUN   TestA
=== RUN   TestA/one
    a_test.go:5: the child printed
        --- FAIL: TestA (0.00s)
no line end--- PASS: TestA (0.00s)
    --- SKIP: TestA/one (0.00s)
=== RUN   TestB
panic: test timed out after 1s
FAIL	example.com/m	1.004s
FAIL	example.com/m/c [build failed]
`

const goEventSample = `{"Action":"run","Package":"m","Test":"TestA"}
{"Action":"output","Package":"m","Test":"TestA","Output":"--- FAIL: TestA (0.00s)\n"}
{"Action":"fail","Package":"m","Test":"TestA","Elapsed":0}
{"Action":"run","Package":"m","Test":"TestWaits"}
{"Action":"pause","Package":"m","Test":"TestWaits"}
{"Action":"fail","Package":"m","Elapsed":0.003}
FAIL	m/old [build failed]
`

const recordSample = `{"runner": "pytest", "path": "/work/t.py", "name": "test_file[/work/data/a]", "status": "passed"}
{"runner": "pytest", "path": "/work/t.py", "name": "test_file[/work/data/a]", "status": "failed"}
{"runner": "pytest", "path": "/work/new.py", "name": "", "status": "unbuilt"}
`

var rustCheckout = &checkout{root: "/work", kinds: map[string]bool{".rs": true}}

func fromOutput(from io.Reader) Results {
	p := newPrinted(rustCheckout)
	_ = eachLine(from, p.line)
	return p.results(false)
}

func fromJUnit(from io.Reader) Results   { return parseJUnit(from, rustCheckout, "").results() }
func fromRecords(from io.Reader) Results { return parseRecords(from, "/work").results() }

func fromGo(read func(*goOutput, io.Reader)) func(io.Reader) Results {
	return func(from io.Reader) Results {
		var records strings.Builder
		read(&goOutput{records: &records, quiet: io.Discard}, from)
		return fromRecords(strings.NewReader(records.String()))
	}
}

var samples = []struct {
	parse       func(io.Reader) Results
	input, want string
}{
	{fromJUnit, junitSample, `passed com.example.SumTest::a > b & c\n
		failed com.example.SumTest::bad
		failed com.example.SumTest::bad #2
		skipped com.example.SumTest::later
		passed com.example.SumTest::retried`},
	{fromJUnit, `<testsuite name="s"><testcase name="a"/><testcase name="b"><fail`, "passed s::a\nincomplete"},
	{fromJUnit, `<project>` + staleReport + `</project>`, ""},
	{fromOutput, tapSample, `skipped known
		skipped later
		passed skips nothing
		failed sum
		passed sum > adds #1
		failed sum > bad
		passed test 5`},
	{fromOutput, "ok 1 file was checked\n", ""},
	{fromOutput, cargoSample, `passed src/lib.rs::f (doc)
		passed src/lib.rs::f (doc) #2
		failed src/lib.rs::tests::bad
		skipped src/lib.rs::tests::later
		passed src/lib.rs::tests::loud`},
	{fromOutput, "  Running `/bin/rustc --out-dir /work/target/b-0f6c2b1d9e8a7c34 b.rs`\ntest built ... ok\n" +
		"  Running `A='b c' /work/my target/debug/deps/abc-0f6c2b1d9e8a7c34 --nocapture`\ntest adds ... ok\n", "passed abc::adds"},
	{fromOutput, "* What went wrong:\nExecution failed for task ':core:compileTestJava'.\n", "no build: ."},
	{fromGo((*goOutput).read), goVerboseSample, `passed example.com/m::TestA
		skipped example.com/m::TestA/one
		failed example.com/m::TestB
		no build: example.com/m/c`},
	{fromGo((*goOutput).readEvents), goEventSample, "failed m::TestA\nno build: m/old"},
	{fromRecords, recordSample, "failed t.py::test_file[data/a]\nno build: new.py"},
	{fromRecords, `{"runner": "pyt`, "incomplete"},
}

func TestSamples(t *testing.T) {
	for _, sample := range samples {
		for _, input := range []string{sample.input, strings.ReplaceAll(sample.input, "\n", "\r\n")} {
			if got := listed(sample.parse(strings.NewReader(input))); got != trimmed(sample.want) {
				t.Errorf("%s\ngave\n%s\nwant\n%s", input, got, trimmed(sample.want))
			}
		}
	}
}

func FuzzResults(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.input)
	}
	f.Fuzz(func(t *testing.T, parser uint8, input string) {
		for _, got := range []Results{samples[int(parser)%len(samples)].parse(strings.NewReader(input)), Decode([]byte(input))} {
			for _, test := range got.Tests {
				if len(test.ID) > maxIDBytes || !utf8.ValidString(test.ID) || strings.ContainsFunc(test.ID, unicode.IsControl) || got.StatusOf(test) != test.Status {
					t.Errorf("%q is no fit test", test)
				}
			}
			if again := Decode(got.Encode()); !reflect.DeepEqual(again, got) {
				t.Errorf("%+v arrives as %+v", got, again)
			}
		}
	})
}

func TestLongOutputHidesNoTest(t *testing.T) {
	long := strings.Repeat("x", 20*maxLineBytes)
	for _, got := range []Results{
		fromOutput(strings.NewReader("1..1\n" + long + "\nnot ok 1 a")),
		fromJUnit(strings.NewReader(`<testsuite><testcase name="a"><failure message="` + long + `">` + long + `</failure></testcase></testsuite>`)),
	} {
		if listed(got) != "failed a" {
			t.Errorf("got %.200s", listed(got))
		}
	}
}

func TestLimitsAreReported(t *testing.T) {
	all := tally{bytes: MaxBytes - 2*maxIDBytes}
	for i := range 3 {
		all.add(Test{ID: fmt.Sprint(strings.Repeat("x", maxIDBytes), i), Status: Passed})
	}
	if got := all.results(); len(got.Tests) != 2 || !got.Incomplete {
		t.Errorf("%d tests, incomplete %v", len(got.Tests), got.Incomplete)
	}
}

func TestJoinHidesNoFailureAndNoSecret(t *testing.T) {
	short := Results{Tests: []Test{{ID: "a", Status: Skipped}, {ID: "b[hunter2]", Status: Failed}}}
	full := Results{Tests: []Test{{ID: "a", Status: Passed}, {ID: "b[hunter2]", Status: Passed}}}
	if got := listed(short.Join(full).Redacted(strings.NewReplacer("hunter2", "***"))); got != "passed a\nfailed b[***]" {
		t.Error(got)
	}
}

func TestStatusOfATestThatDidNotRun(t *testing.T) {
	r := Results{Unbuilt: []string{"m/a", "tests"}}
	for test, want := range map[Test]Status{{ID: "m/a::T"}: Unbuilt, {ID: "m/a/b::T"}: "", {ID: "tests/t.py::t", File: "tests/t.py"}: Unbuilt} {
		if got := r.StatusOf(test); got != want {
			t.Errorf("%v is %q, want %q", test, got, want)
		}
	}
}

func TestOnlyReportsThatTheCommandWroteCount(t *testing.T) {
	p := newProject(t, map[string]string{"old.xml": staleReport, "a/package.json": "{}", "b/package.json": "{}",
		"a/out.tap": "1..1\nok 1 same\n", "write": `echo '<testsuite name="s"><testcase name="same"/></testsuite>' >$1`})
	p.expect("echo unknown runner; exit 3", 3, "")
	p.expect(`mkdir copy; cp old.xml copy; mkfifo pipe.xml; ./write a/r.xml; ./write b/r.XML; sleep 0.02; printf '1..1\nok 1 same\n' >a/out.tap`, 0,
		"passed a/s::same\npassed a::same\npassed b/s::same")
}
