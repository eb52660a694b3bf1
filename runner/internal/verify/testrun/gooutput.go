package testrun

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/text"
)

// goOutput records the tests in what `go test -v` prints, and passes on to quiet what it prints without -v.
type goOutput struct {
	records io.Writer
	quiet   io.Writer
	// local means that the command names no package, and go then shows the output of one that passes.
	local bool

	// The rest is about the current package, which go names only at its end.
	running map[string]*goTest
	ended   []Test
	current *goTest
	shown   process.Output
}

type goTest struct {
	logged process.Output
	paused bool
}

var (
	goStatuses = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}
	goSummary  = text.Pattern(`^(ok  |FAIL|\?   |)\t(\S+)(\t.*| \[.*\])$`)
	goSwitch   = text.Pattern(`^(\S.*?)??=== (RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS) +(\S*)`)
	goResult   = text.Pattern(`^(\S.*?)??( *)--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
)

func (g *goOutput) read(from io.Reader) {
	g.running = map[string]*goTest{}
	_ = eachLine(from, g.line) // ends with go's output
	g.endPackage("", true)
}

func (g *goOutput) line(line string) {
	if summary := goSummary().FindStringSubmatch(line); summary != nil && (summary[1] != "" || strings.HasPrefix(summary[3], "\t\tcoverage: ")) {
		g.endPackage(summary[2], summary[1] == "FAIL")
		g.noteUnbuilt(line)
		fmt.Fprintln(g.quiet, line)
		return
	}
	switch {
	case strings.Contains(line, "=== ") && g.switches(line), strings.Contains(line, "--- ") && g.ends(line):
	case g.current != nil && strings.HasPrefix(line, "    "):
		fmt.Fprintln(&g.current.logged, line)
	default:
		fmt.Fprintln(&g.shown, line)
	}
}

// switches follows whose log comes next. The line may start with a test's own words, if those had no line end.
func (g *goOutput) switches(line string) bool {
	frame := goSwitch().FindStringSubmatch(line)
	if frame == nil {
		return false
	}
	fmt.Fprint(&g.shown, frame[1])
	if frame[2] == "RUN" && len(g.running)+len(g.ended) <= maxTests {
		g.running[frame[3]] = &goTest{}
	}
	g.current = g.running[frame[3]]
	if g.current != nil {
		g.current.paused = frame[2] == "PAUSE"
	}
	return true
}

// ends goes by the indent too, since a test may log what another go test printed.
func (g *goOutput) ends(line string) bool {
	frame := goResult().FindStringSubmatch(line)
	if frame == nil {
		return false
	}
	before, indent, status, name := frame[1], frame[2], goStatuses[strings.ToLower(frame[3])], frame[4]
	test := g.running[name]
	if test == nil || before == "" && len(indent) > 4*strings.Count(name, "/") {
		return false
	}
	delete(g.running, name)
	g.ended, g.current = append(g.ended, Test{ID: name, Status: status}), nil
	fmt.Fprint(&g.shown, before)
	if status == Failed {
		fmt.Fprintln(&g.shown, line[len(before):])
		for logged := range strings.Lines(test.logged.String()) {
			fmt.Fprint(&g.shown, indent, logged)
		}
	}
	return true
}

// endPackage blames the tests that were running when a package crashed or ran out of time.
func (g *goOutput) endPackage(pkg string, failed bool) {
	for _, name := range slices.Sorted(maps.Keys(g.running)) {
		if test := g.running[name]; failed && !test.paused {
			if !strings.Contains(name, "/") { // a subtest may have passed, which go says only with its parent
				g.ended = append(g.ended, Test{ID: name, Status: Failed})
			}
			fmt.Fprint(g.quiet, test.logged.String())
		}
	}
	if failed || g.local {
		fmt.Fprint(g.quiet, g.shown.String())
	}
	for _, test := range g.ended {
		g.note(pkg, test.ID, test.Status)
	}
	g.running, g.ended, g.current, g.shown = map[string]*goTest{}, nil, nil, process.Output{}
}

func (g *goOutput) noteUnbuilt(line string) {
	if summary := goSummary().FindStringSubmatch(line); summary != nil && (summary[3] == " [build failed]" || summary[3] == " [setup failed]") {
		g.note(summary[2], "", Unbuilt)
	}
}

func (g *goOutput) note(pkg, test string, status Status) {
	if pkg != "" {
		_ = json.NewEncoder(g.records).Encode(record{Runner: "go test", Package: pkg, Name: test, Status: status}) // a full disk must not fail the tests
	}
}

// readEvents is for a command that asks for -json, as gotestsum does.
func (g *goOutput) readEvents(from io.Reader) {
	_ = eachLine(from, func(line string) { // ends with go's output
		var event struct{ Action, Package, Test, Output string }
		if json.Unmarshal([]byte(line), &event) != nil {
			event.Output = line // as Go before 1.24 says that a build failed
		}
		if status := goStatuses[event.Action]; event.Test == "" {
			g.noteUnbuilt(strings.TrimSuffix(event.Output, "\n"))
		} else if status != "" {
			g.note(event.Package, event.Test, status)
		}
	})
}
