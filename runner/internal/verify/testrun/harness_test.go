package testrun

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

type outcome struct {
	Ran     process.Result
	Results Results
}

// TestMain also plays the shim of go, and the worker, which needs a process to itself.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case GoCommand:
		exitCode, err := GoTest(os.Args[2], os.Args[3:])
		if err != nil {
			panic(err)
		}
		os.Exit(exitCode)
	case "collect":
		ran, results, err := Run(context.Background(), os.Args[2], process.Command{Script: os.Args[3], Env: os.Environ(), Timeout: 5 * time.Minute})
		if err != nil || json.NewEncoder(os.Stdout).Encode(outcome{ran, results}) != nil {
			panic(err)
		}
	default:
		m.Run()
	}
}

type project struct {
	t    *testing.T
	root string
	env  []string
}

// newProject makes the test parallel.
func newProject(t *testing.T, files map[string]string) *project {
	t.Parallel()
	p := &project{t: t, root: filepath.Join(t.TempDir(), "a project"), env: os.Environ()}
	p.write(files)
	return p
}

func (p *project) write(files map[string]string) {
	for name, content := range files {
		path := filepath.Join(p.root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			p.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			p.t.Fatal(err)
		}
	}
}

// expect runs script. want has a line for each test and each suite that did not build.
func (p *project) expect(script string, exitCode int, want string) outcome {
	p.t.Helper()
	scratch := p.t.TempDir()
	command := exec.Command(os.Args[0], "collect", p.root, script)
	command.Env = append(p.env, "TMPDIR="+scratch)
	printed, err := command.CombinedOutput()
	var got outcome
	if err != nil || json.Unmarshal(printed, &got) != nil {
		p.t.Fatalf("%v: %s", err, printed)
	}
	if got.Ran.ExitCode != exitCode || listed(got.Results) != trimmed(want) {
		p.t.Errorf("%s exited %d with\n%s\nwant %d with\n%s\nIt printed:\n%s", script, got.Ran.ExitCode, listed(got.Results), exitCode, trimmed(want), got.Ran.Output)
	}
	if left, _ := filepath.Glob(filepath.Join(scratch, "surehand*")); len(left) > 0 {
		p.t.Errorf("%s left %v", script, left)
	}
	return got
}

var times = regexp.MustCompile(`[\d.]+ ?m?s\b|\(cached\)|duration_ms:? [\d.]+|\d\d:\d\d:\d\d`)

// expectUnseen also compares the output with that of a run without hooks.
func (p *project) expectUnseen(script string, exitCode int, want string) outcome {
	p.t.Helper()
	got := p.expect(script, exitCode, want)
	command := exec.Command("bash", "-c", script)
	command.Dir, command.Env = p.root, p.env
	plain, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != exitCode || times.ReplaceAllString(withoutColour(string(plain)), "") != times.ReplaceAllString(got.Ran.Output, "") {
		p.t.Errorf("%s printed\n%s\nand without hooks exited %d after\n%s", script, got.Ran.Output, command.ProcessState.ExitCode(), plain)
	}
	return got
}

func listed(r Results) string {
	var list []string
	for _, test := range r.Tests {
		list = append(list, fmt.Sprint(test.Status, " ", test.ID))
	}
	for _, suite := range r.Unbuilt {
		list = append(list, "no build: "+suite)
	}
	if r.Incomplete {
		list = append(list, "incomplete")
	}
	return strings.Join(list, "\n")
}

func trimmed(want string) string { return strings.ReplaceAll(strings.TrimSpace(want), "\t", "") }

func (p *project) hasFile(got outcome, id, want string) {
	p.t.Helper()
	for _, test := range got.Results.Tests {
		if test.ID == id && test.File == want {
			return
		}
	}
	p.t.Errorf("%s is not in %s: %+v", id, want, got.Results.Tests)
}
