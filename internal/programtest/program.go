// Package programtest builds the real program for the tests that run it.
package programtest

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const mainPackage = "github.com/surehand-dev/surehand"

// testsPerCore replaces Go's default of one, since a test that runs the program mostly waits: for a process, the disk or a timer.
const testsPerCore = 3

var (
	dir   string
	plain = sync.OnceValues(func() (string, error) { return build("") })
	chaos = sync.OnceValues(func() (string, error) { return build("chaos") })
)

// Main is the TestMain of a package that calls Path or ChaosPath.
func Main(m *testing.M) {
	var err error
	dir, err = os.MkdirTemp("", "surehand-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	// The command line is parsed later, so -parallel still decides.
	if err := flag.Set("test.parallel", strconv.Itoa(testsPerCore*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	m.Run()
}

// Path names the program, which the first call builds. From then on, a change to any of its sources makes
// `go test` run the package again. That is why Main does not build it: Go's cache sees only what is read during a test.
func Path(t testing.TB) string {
	t.Helper()
	return built(t, plain)
}

// ChaosPath names a build of the program that kills itself at the point that SUREHAND_KILL_AT names.
func ChaosPath(t testing.TB) string {
	t.Helper()
	return built(t, chaos)
}

func built(t testing.TB, once func() (string, error)) string {
	t.Helper()
	path, err := once()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build leaves out the symbols, as a release does, which halves the time to link.
// Unlike `go build`, `go run` keeps what it links in Go's cache, for other packages and later runs. Here it only copies that.
func build(tag string) (string, error) {
	if dir == "" {
		return "", errors.New("TestMain must call programtest.Main")
	}
	if err := readSources(tag); err != nil {
		return "", err
	}
	path := filepath.Join(dir, cmp.Or(tag, "plain"), "surehand")
	if err := os.Mkdir(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	_, err := goCommand("run", "-buildvcs=false", "-tags="+tag, "-ldflags=-s -w", "-exec=cp", mainPackage, path)
	return path, err
}

// sourceList prints each file of this module that goes into the program. go.mod stands for the other modules.
const sourceList = `{{if and .Module .Module.Main}}{{.Module.GoMod}}
{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}`

// readSources shows the sources to Go's test cache, which knows nothing of what a child process reads.
// A folder's own time tells of a file that was added.
func readSources(tag string) error {
	listing, err := goCommand("list", "-buildvcs=false", "-tags="+tag, "-deps", "-f", sourceList, mainPackage)
	if err != nil {
		return err
	}
	for path := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == '\n' }) {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return err
		}
		if _, err := os.ReadFile(path); err != nil {
			return err
		}
	}
	return nil
}

// goCommand turns cgo off, since the program must be static to run in a container.
func goCommand(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(output), nil
}
