package testrun

import (
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// tap reads the Test Anything Protocol. Lines count only where there is a version or a plan, since "ok" is a common word.
type tap struct {
	report
	project string
	// waiting are subtests, which come before the line that names their parent.
	waiting      []tapTest
	waitingBytes int
	planned      bool
	// block is the line that ends the open block of YAML.
	block string
}

type tapTest struct {
	name   string
	indent int
	status Status
}

var (
	tapPlan  = text.Pattern(`^(TAP version \d+|1\.\.\d+( #.*)?)$`)
	tapPoint = text.Pattern(`^(not )?ok(?: (\d+))?(?: -)?( +\S.*| *)$`)
	tapSkip  = text.Pattern(`(?i) # ?(skip|todo\b)`)
	tapTime  = text.Pattern(` (in \d+(ms|sec)|# time=.*)$`)
)

func parseTAP(from io.Reader, root, project string) *report {
	t := &tap{report: report{root: root}, project: project}
	err := eachLine(from, t.line)
	t.incomplete = t.incomplete || err != nil
	return t.end()
}

func (t *tap) line(line string) {
	words := strings.TrimLeft(line, " ")
	indent := len(line) - len(words)
	switch {
	case t.block != "" && line == t.block:
		t.block = ""
	case t.block != "" && (words == "" || indent >= len(t.block)-len("...")):
	case words == "---" && indent%4 == 2:
		t.block = line[:indent] + "..."
	case tapPlan().MatchString(line):
		t.planned, t.block = true, ""
	case indent%4 == 0 && (strings.HasPrefix(words, "ok") || strings.HasPrefix(words, "not ok")):
		t.block = ""
		t.point(words, indent)
	}
}

func (t *tap) point(words string, indent int) {
	status := Passed
	if at := tapSkip().FindStringIndex(words); at != nil {
		words, status = words[:at[0]], Skipped
	}
	point := tapPoint().FindStringSubmatch(words)
	if point == nil {
		return
	}
	if point[1] != "" && status == Passed {
		status = Failed
	}
	name := tapTime().ReplaceAllString(strings.ReplaceAll(point[3], `\#`, "#"), "")
	name = strings.TrimSpace(name)
	if name == "" {
		name = "test " + point[2]
	}
	children := len(t.waiting)
	for children > 0 && t.waiting[children-1].indent > indent {
		children--
		t.waiting[children].name = text.Clip(name, maxIDBytes) + nesting + t.waiting[children].name
		t.waiting[children].indent = indent
	}
	t.waitingBytes += (len(name) + len(nesting)) * (len(t.waiting) - children + 1)
	if t.waitingBytes > MaxBytes || len(t.waiting) > maxTests {
		t.waiting, t.incomplete = t.waiting[:children], true
		return
	}
	t.waiting = append(t.waiting, tapTest{name, indent, status})
	if indent > 0 {
		return
	}
	for _, test := range t.waiting {
		t.test(t.project, test.name, "", test.status)
	}
	t.waiting, t.waitingBytes = nil, 0
}

func (t *tap) end() *report {
	if !t.planned || len(t.tests) == 0 {
		return &report{}
	}
	t.ranBy("TAP")
	return &t.report
}
