package testrun

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"html"
	"io"
	"path"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxTagBytes = 64 << 10
	maxDepth    = 100
)

// junit reads JUnit XML. It finds the tags itself, because encoding/xml holds a test's whole output in memory, and
// gives up at the control characters that runners leave in it.
type junit struct {
	report
	checkout *checkout
	project  string
	suites   []string
	// open is the test case that has begun, or nil.
	open *junitCase
}

type junitCase struct {
	suite, name, file string
	status            Status
}

// parseJUnit gives an empty report for other XML.
func parseJUnit(from io.Reader, in *checkout, project string) *report {
	j := &junit{report: report{root: in.root}, checkout: in, project: project}
	tags := bufio.NewReader(from)
	for first := true; ; first = false {
		tag, err := nextTag(tags)
		if err != nil {
			j.incomplete = j.incomplete || len(j.suites) > 0
			return &j.report
		}
		name, closes := strings.CutPrefix(tag[1:1+strings.IndexAny(tag[1:], " \t\r\n>")], "/")
		name = strings.TrimSuffix(name, "/")
		if first && name != "testsuites" && name != "testsuite" {
			return &j.report
		}
		if len(j.suites) > maxDepth {
			j.incomplete = true
			return &j.report
		}
		if !closes {
			j.begin(name, tag)
		}
		if closes || strings.HasSuffix(tag, "/>") {
			j.end(name)
		}
	}
}

func (j *junit) begin(element, tag string) {
	switch {
	case element == "testsuites":
		j.suites = append(j.suites, "")
	case element == "testsuite":
		j.suites = append(j.suites, attributes(tag)["name"])
	case element == "testcase" && len(j.suites) > 0:
		given := attributes(tag)
		class := cmp.Or(given["classname"], j.suites[len(j.suites)-1])
		j.open = &junitCase{suite: class, name: given["name"], file: j.fileOf(given["file"], class), status: Passed}
		if j.project != "" {
			j.open.suite = j.project + "/" + class
		}
		if status := strings.ToLower(given["status"]); status == "notrun" || status == "skipped" || status == "disabled" {
			j.open.status = Skipped
		}
	case j.open == nil:
	case element == "failure" || element == "error":
		j.open.status = Failed
	case element == "skipped" && j.open.status == Passed:
		j.open.status = Skipped
	}
}

func (j *junit) end(element string) {
	switch {
	case (element == "testsuite" || element == "testsuites") && len(j.suites) > 0:
		j.suites = j.suites[:len(j.suites)-1]
	case element == "testcase" && j.open != nil:
		j.ranBy("JUnit XML")
		j.test(j.open.suite, j.open.name, j.open.file, j.open.status)
		j.open = nil
	}
}

func (j *junit) fileOf(given, class string) string {
	for _, name := range []string{path.Join(j.project, given), given} {
		if name := inside(j.root, name); given != "" && j.checkout.has(name) {
			return name
		}
	}
	return j.checkout.classFile(j.project, class)
}

var numbered = text.Pattern(`&#\w+;`)

func attributes(tag string) map[string]string {
	// Neither a control character nor another encoding is a reason to lose a test.
	tag = strings.Map(func(r rune) rune { return max(r, ' ') }, tag)
	decoder := xml.NewDecoder(strings.NewReader(strings.ReplaceAll(tag, "&#", "&amp;#")))
	decoder.Strict = false
	token, _ := decoder.RawToken() // a broken tag has none
	start, _ := token.(xml.StartElement)
	given := map[string]string{}
	for _, attribute := range start.Attr {
		given[attribute.Name.Local] = numbered().ReplaceAllStringFunc(attribute.Value, html.UnescapeString)
	}
	return given
}

// nextTag returns the next start or end tag, of which it keeps at most maxTagBytes and the end.
func nextTag(in *bufio.Reader) (string, error) {
	for {
		if err := skipPast(in, "<"); err != nil {
			return "", err
		}
		next, _ := in.Peek(len("![CDATA[")) // fewer at the end
		var err error
		switch start := string(next); {
		case start == "![CDATA[":
			err = skipPast(in, "]]>")
		case strings.HasPrefix(start, "!--"):
			err = skipPast(in, "-->")
		case !strings.HasPrefix(start, "?") && !strings.HasPrefix(start, "!"):
			return restOfTag(in)
		}
		if err != nil {
			return "", err
		}
	}
}

func restOfTag(in *bufio.Reader) (string, error) {
	tag := []byte{'<'}
	for quote := byte(0); ; {
		b, err := in.ReadByte()
		switch {
		case err != nil:
			return "", err
		case quote == 0 && b == '>':
			return string(tag) + ">", nil
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case b == quote:
			quote = 0
		}
		tag = append(tag[:min(len(tag), maxTagBytes)], b)
	}
}

// skipPast takes an end of at most three bytes.
func skipPast(in *bufio.Reader, end string) error {
	var last [3]byte
	for string(last[len(last)-len(end):]) != end {
		b, err := in.ReadByte()
		if err != nil {
			return err
		}
		last = [3]byte{last[1], last[2], b}
	}
	return nil
}
