//go:build ci

package testrun

import (
	"strings"
	"testing"
)

var goModule = map[string]string{
	"go.mod": "module example.com/m\n\ngo 1.22\n",
	"a/a_test.go": `package a
import ("os"; "strings"; "testing")
var stderr = os.Stderr
func TestSame(t *testing.T) {
	println("printed")
	if stderr != os.Stderr { t.Error("stderr was replaced") }
	t.Log("--- FAIL: TestSame (0.00s)")
	for _, name := range []string{"PATH", "GOFLAGS", "PYTHONPATH", "NODE_OPTIONS"} {
		if strings.Contains(os.Getenv(name), "surehand-tests") { t.Error(name, "shows the hooks") }
	}
}
func TestLater(t *testing.T) { t.Skip("later") }`,
	"b/b_test.go": `package b
import "testing"
func TestSame(t *testing.T) {
	t.Run("good one", func(t *testing.T) { t.Log("not shown") })
	t.Run("bad", func(t *testing.T) { t.Error("got 1,\nwant 2") })
}`,
	"c/c_test.go": "package c\nimport \"testing\"\nfunc TestNew(t *testing.T) { missing() }",
	"d/d.go":      "package d",
	"tool.py":     "",
}

const goPasses = "skipped example.com/m/a::TestLater\npassed example.com/m/a::TestSame\n"

func TestGoTestPrintsAndEndsAsWithoutHooks(t *testing.T) {
	p := newProject(t, goModule)
	const all = goPasses + `failed example.com/m/b::TestSame
		failed example.com/m/b::TestSame/bad
		passed example.com/m/b::TestSame/good_one
		no build: example.com/m/c`
	p.expectUnseen("go test ./... 2>/dev/null", 1, all)
	p.expectUnseen("cd a; go test -run Test", 0, goPasses)
	p.expectUnseen(`GOFLAGS="$GOFLAGS -v" go test $(go list ./...) 2>/dev/null`, 1, all)
	if got := p.expect("go test -json ./b >log; go -C c test", 1, strings.TrimPrefix(all, goPasses)); !strings.Contains(got.Ran.Output, "undefined: missing") {
		t.Errorf("the compiler's words are lost: %s", got.Ran.Output)
	}
	if got := p.expect("go test ./a >/dev/null && go test ./a", 0, goPasses); !strings.Contains(got.Ran.Output, "(cached)") {
		t.Errorf("the cache was not used: %s", got.Ran.Output)
	}
}

func TestGoTestThatStopsEarly(t *testing.T) {
	p := newProject(t, map[string]string{"go.mod": goModule["go.mod"], "a_test.go": `package a
import ("os"; "testing"; "time")
func TestMain(m *testing.M) { if os.Getenv("HOW") == "main" { os.Exit(0) }; m.Run() }
func TestA(t *testing.T) {}
func TestB(t *testing.T) { if os.Getenv("HOW") == "hang" { time.Sleep(time.Hour) }; os.Exit(0) }
func TestC(t *testing.T) {}`})
	const stopped = "passed example.com/m::TestA\nfailed example.com/m::TestB"
	p.expect("HOW=main go test", 0, "")
	for script, words := range map[string]string{"go test": "os.Exit(0)", "HOW=hang go test -run B -timeout 50ms; go test -run A; exit 1": "timed out"} {
		if got := p.expect(script, 1, stopped); !strings.Contains(got.Ran.Output, words) {
			t.Errorf("%s printed %s", script, got.Ran.Output)
		}
	}
}
