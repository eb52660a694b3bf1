// Package testrun learns how each test of a check went, with the person's command unchanged.
package testrun

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// Status is how one test went.
type Status string

const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Skipped includes a failure that was expected.
	Skipped Status = "skipped"
	// Unbuilt means that code which the test needs did not compile or import, so no assertion failed.
	Unbuilt Status = "unbuilt"
)

// weight decides between two runs of one test: a failure is never hidden, and a test that ran once was not skipped.
var weight = map[Status]int{Skipped: 1, Passed: 2, Unbuilt: 3, Failed: 4}

const (
	maxTests   = 250_000
	maxIDBytes = 1000
	// MaxBytes bounds all ids and file names together.
	MaxBytes = 32 << 20
	// Everything is the suite that did not build when the runner does not say which.
	Everything = "."
	separator  = "::"
)

// Test is one test of a run.
type Test struct {
	// ID is its suite, which is a package or a file, then "::" and its name. It is the same in each run and sandbox.
	ID     string `json:"id"`
	Status Status `json:"status"`
	// File is from the repository's root, where the runner tells.
	File string `json:"file,omitempty"`
}

// Results are empty for an unknown runner. A test that the run never reached is not among them.
type Results struct {
	// Tests are in the order of their ids, each once.
	Tests   []Test   `json:"tests,omitempty"`
	Runners []string `json:"runners,omitempty"`
	// Unbuilt are the packages, files or folders that did not compile or import. Their tests are not in Tests.
	Unbuilt []string `json:"unbuilt,omitempty"`
	// Incomplete means that the command ran out of time, or that a report was unreadable or over a limit.
	Incomplete bool `json:"incomplete,omitempty"`
}

// StatusOf says how a test that is known from another run went in this one. It is "" if the run never reached it.
func (r Results) StatusOf(test Test) Status {
	at, found := slices.BinarySearchFunc(r.Tests, test, byID)
	if found {
		return r.Tests[at].Status
	}
	for _, suite := range r.Unbuilt {
		if suite == Everything || strings.HasPrefix(test.ID+separator, suite+separator) || strings.HasPrefix(test.File, suite+"/") {
			return Unbuilt
		}
	}
	return ""
}

func byID(a, b Test) int { return cmp.Compare(a.ID, b.ID) }

// Join is the results of two commands as one.
func (r Results) Join(other Results) Results {
	var all tally
	all.addAll(r)
	all.addAll(other)
	return all.results()
}

// Redacted has secrets replaced, since a test's name can be made from any value.
func (r Results) Redacted(redact *strings.Replacer) Results {
	all := tally{redact: redact}
	all.addAll(r)
	return all.results()
}

// Encode writes each test as a value of its own, so that Decode can stop at the limits.
func (r Results) Encode() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// Strings always encode.
	_ = encoder.Encode(entry{Incomplete: r.Incomplete})
	for _, runner := range r.Runners {
		_ = encoder.Encode(entry{Runner: runner})
	}
	for _, suite := range r.Unbuilt {
		_ = encoder.Encode(entry{Unbuilt: suite})
	}
	for _, test := range r.Tests {
		_ = encoder.Encode(entry{Test: test})
	}
	return out.Bytes()
}

type entry struct {
	Test       Test   `json:"test,omitzero"`
	Runner     string `json:"runner,omitempty"`
	Unbuilt    string `json:"unbuilt,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`
}

// Decode takes nothing on trust, since the bytes come from beside the code under test.
func Decode(encoded []byte) Results {
	var all tally
	for line := range bytes.Lines(encoded) {
		var e entry
		if json.Unmarshal(line, &e) != nil || e.Incomplete {
			all.incomplete = true
		}
		all.add(e.Test)
		all.ranBy(e.Runner)
		all.didNotBuild(e.Unbuilt)
	}
	return all.results()
}

// tally gathers results within the limits.
type tally struct {
	tests            map[string]Test
	runners, unbuilt map[string]bool
	bytes            int
	incomplete, full bool
	redact           *strings.Replacer
}

func (t *tally) add(test Test) {
	if test.ID == "" || weight[test.Status] == 0 {
		return
	}
	test.ID, test.File = t.tidy(test.ID), t.tidy(test.File)
	earlier, known := t.tests[test.ID]
	if known && weight[earlier.Status] >= weight[test.Status] || !known && !t.takes(test.ID+test.File) {
		return
	}
	if t.tests == nil {
		t.tests = map[string]Test{}
	}
	t.tests[test.ID] = test
}

func (t *tally) ranBy(runner string)      { t.runners = t.with(t.runners, runner) }
func (t *tally) didNotBuild(suite string) { t.unbuilt = t.with(t.unbuilt, suite) }

func (t *tally) with(set map[string]bool, name string) map[string]bool {
	name = t.tidy(name)
	if name == "" || set[name] || !t.takes(name) {
		return set
	}
	if set == nil {
		set = map[string]bool{}
	}
	set[name] = true
	return set
}

func (t *tally) takes(name string) bool {
	if len(t.tests)+len(t.runners)+len(t.unbuilt) >= maxTests || t.bytes+len(name) > MaxBytes {
		t.incomplete, t.full = true, true
		return false
	}
	t.bytes += len(name)
	return true
}

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", " ")

// tidy gives one printable line. A long name ends in a hash of the whole, so that two stay two.
func (t *tally) tidy(name string) string {
	if t.redact != nil {
		name = t.redact.Replace(name)
	}
	name = oneLine.Replace(text.Printable(name))
	if len(name) <= maxIDBytes {
		return name
	}
	hash := fmt.Sprintf("%.4x", sha256.Sum256([]byte(name)))
	return text.Clip(name, maxIDBytes-len(hash)) + hash
}

func (t *tally) addAll(r Results) {
	for _, runner := range r.Runners {
		t.ranBy(runner)
	}
	for _, suite := range r.Unbuilt {
		t.didNotBuild(suite)
	}
	for _, test := range r.Tests {
		t.add(test)
	}
	t.incomplete = t.incomplete || r.Incomplete
}

func (t *tally) results() Results {
	return Results{Tests: slices.SortedFunc(maps.Values(t.tests), byID), Runners: slices.Sorted(maps.Keys(t.runners)),
		Unbuilt: slices.Sorted(maps.Keys(t.unbuilt)), Incomplete: t.incomplete}
}
