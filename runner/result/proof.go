package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxEditsShown = 5
	maxEditLines  = 40
)

// findings are a result's tests and evidence, of which either may be missing.
type findings struct {
	Tests
	Evidence
}

func (r *Result) findings() findings {
	return findings{*cmp.Or(r.Tests, &Tests{}), *cmp.Or(r.Evidence, &Evidence{})}
}

// ofTests words a sentence about n tests, with the ending that agrees with the number.
func ofTests(n int, one, many string) string {
	if n == 1 {
		return "1 test " + one
	}
	return count(n, "test") + " " + many
}

func sentences(lines ...line) (joined line) {
	for _, l := range lines {
		if len(l) > 0 {
			joined = slices.Concat(joined, when(len(joined) > 0, own(" ")), l)
		}
	}
	return joined
}

// meaning gives the reason for the verdict, and whatever else bears on merging. The evidence's section has the names.
func (r *Result) meaning() line {
	f := r.findings()
	var reason line
	switch {
	case r.Proof == TestsChanged:
		reason = f.weakening()
	case r.Outcome == Fail:
		reason = sentences(
			when(len(f.Broken) > 0, strong(ofTests(len(f.Broken), "newly fails.", "newly fail."))),
			when(len(f.Broken) == 0 && len(f.StillFailing) > 0, own("No test newly fails.")),
			when(len(f.StillFailing) > 0, own(ofTests(len(f.StillFailing), "failed before, and still does.", "failed before, and still do."))))
	case r.Proof == Proven:
		reason = f.need()
	case r.Proof == Unproven:
		reason = line{strong("No test shows that this change is needed."), own(" That is right for docs or a refactoring, but not for a fix or a feature.")}
	}
	return sentences(reason,
		when(f.Omitted > 0, own("The counts and lists leave out "+count(f.Omitted, "more test")+".")),
		when(len(f.Hunks.Unheld) > 0, own(count(len(f.Hunks.Unheld), "hunk")+" of the code can be taken out with no test failing.")),
		when(len(f.Flaky) > 0, own(ofTests(len(f.Flaky), "is flaky.", "are flaky."))),
		when(len(f.Flaky) == 0 && f.FirstTry != nil, own("The check is flaky: it failed once, and then passed on the same tree.")))
}

// changed leaves out the tests that are lost, so that none is counted twice.
func (f findings) changed() []string {
	_, stillRun := partition(f.Changed, func(id string) bool { return slices.Contains(f.Lost, id) })
	return stillRun
}

func (f findings) weakening() line {
	changed := len(f.changed())
	reason := sentences(
		when(changed > 0, strong(ofTests(changed, "was changed, and its old version fails here.", "were changed, and their old versions fail here."))),
		when(len(f.Lost) > 0, strong(ofTests(len(f.Lost), "that ran before no longer does.", "that ran before no longer do."))))
	switch {
	case reason != nil:
	case f.OldTests != nil && !f.OldTests.Passed() && !f.FirstTests:
		reason = line{strong("The tests were changed, and their old versions fail here.")}
	default:
		reason = line{strong("Surehand could not show that the tests are as strict as before.")}
	}
	return append(reason, own(" Merge only if that is meant."))
}

func (f findings) need() line {
	asserted, unbuilt := f.fixed()
	more := ""
	if len(unbuilt) > 0 {
		more = " " + ofTests(len(unbuilt), "more does not build without it.", "more do not build without it.")
	}
	switch {
	case len(asserted) > 0:
		return line{strong(ofTests(len(asserted), "fails without this change, and passes with it.", "fail without this change, and pass with it.")), own(more)}
	case len(unbuilt) > 0:
		return line{strong(ofTests(len(unbuilt), "does not build without this change, and passes with it.", "do not build without this change, and pass with it.")),
			own(" No assertion was seen to fail.")}
	case f.OldCode != nil && !f.OldCode.Passed():
		return line{strong("With the new tests, the check fails without this change, and passes with it.")}
	}
	return line{strong("The check fails without this change, and passes with it.")}
}

// fixed tells the tests that ran and failed on the base's code from those that could not run there.
func (f findings) fixed() (asserted, unbuilt []string) {
	known := map[string]bool{}
	for _, id := range f.Unbuilt {
		known[id] = true
	}
	return partition(f.Fixed, func(id string) bool { return !known[id] })
}

// evidenceSection puts what stands against the change before what speaks for it.
func evidenceSection(r *Result) section {
	s, f := section{title: "Evidence"}, r.findings()
	if rows := r.runs(); len(rows) > 2 || r.Check != nil && r.Check.Counts != nil {
		s.blocks = append(s.blocks, block{rows: rows})
	}
	s.names("New failures:", f.Broken)
	s.names("Changed tests, whose old versions fail here:", f.changed())
	s.sayIf(len(f.Lost) > 0, own("Ran before, and now gone, skipped or never reached:"))
	list(&s, f.Lost, func(id string) line {
		return append(line{code(id)}, when(slices.Contains(f.Changed, id), own(", whose old version fails here"))...)
	})
	s.sayIf(len(f.Doubts) > 0, own("In doubt:"))
	list(&s, f.Doubts, proseLine)
	if r.Proof == TestsChanged || len(f.Changed)+len(f.Lost) > 0 {
		f.sayEdits(&s)
	}
	s.names("Failed before the change, and still failing:", f.StillFailing)
	r.sayOutput(&s)
	asserted, unbuilt := f.fixed()
	s.names("Failing on the base's code, and passing here:", asserted)
	s.names("Not compiling or importing on the base's code, and passing here:", unbuilt)
	s.names("Flaky, so they prove nothing:", f.Flaky)
	s.sayIf(len(f.Hunks.Unheld) > 0, own("No test fails when one of these hunks is taken out:"))
	list(&s, f.Hunks.Unheld, Hunk.line)
	return s
}

func (s *section) names(lead string, ids []string) {
	s.sayIf(len(ids) > 0, own(lead))
	list(s, ids, func(id string) line { return line{code(id)} })
}

// runs is the table of evidence, with its heading.
func (r *Result) runs() [][]line {
	rows, f := [][]line{{{own("Run")}, {own("Result")}}}, r.findings()
	add := func(name string, c *Check) {
		if c != nil {
			rows = append(rows, []line{{own(name)}, {own(c.ending() + c.Counts.inBrackets())}})
		}
	}
	if len(r.Changed) == 0 {
		add("The check", cmp.Or(r.Check, r.Baseline))
		return rows
	}
	add("Before the change", r.Baseline)
	add("With the change, first try", f.FirstTry)
	add("With the change", r.Check)
	if f.FirstTests {
		rows = append(rows, []line{{own("Old tests, new code")}, {own("the base has no tests")}})
	} else {
		add("Old tests, new code", f.OldTests)
	}
	if r.Proof == Proven && f.OldCode != nil && !f.OldCode.Passed() && !f.OldCode.SetupFailed && !f.OldCode.TimedOut {
		rows = append(rows, []line{{own("New tests, old code")}, {own("failed, as they should" + f.OldCode.Counts.inBrackets())}})
	} else {
		add("New tests, old code", f.OldCode)
	}
	if h := f.Hunks; h.Total > 0 {
		tried := fmt.Sprintf("%d of %d tried", h.Tried, h.Total)
		if h.Tried > 0 {
			tried += fmt.Sprintf(", %d held by a test", max(0, h.Tried-len(h.Unheld)-len(h.Unbuilt)))
		}
		if len(h.Unheld) > 0 {
			tried += fmt.Sprintf(", %d by none", len(h.Unheld))
		}
		if len(h.Unbuilt) > 0 {
			tried += fmt.Sprintf(", %d needed to build", len(h.Unbuilt))
		}
		rows = append(rows, []line{{own("Each hunk taken out")}, {own(tried)}})
	}
	return rows
}

func (c *Counts) inBrackets() string {
	if c == nil {
		return ""
	}
	words := " (" + count(c.Passed+c.Failed+c.Skipped, "test")
	if c.Failed > 0 {
		words += ", " + grouped(c.Failed) + " failed"
	}
	if c.Skipped > 0 {
		words += ", " + grouped(c.Skipped) + " skipped"
	}
	return words + ")"
}

// sayEdits starts with the files that lost lines, since only a few are shown.
func (f findings) sayEdits(s *section) {
	edits := slices.Concat(partition(f.Edits, func(e TestEdit) bool { return strings.Contains("\n"+e.Diff, "\n-") }))
	shown := edits[:min(len(edits), maxEditsShown)]
	for _, edit := range shown {
		lines := strings.Split(strings.TrimRight(clean(edit.Diff), "\n"), "\n")
		if lines[0] == "" && len(lines) == 1 {
			s.say(code(edit.Path), own(" was changed."))
			continue
		}
		s.say(own("In "), code(edit.Path), own(":"))
		s.blocks = append(s.blocks, block{excerpt: strings.Join(lines[:min(len(lines), maxEditLines)], "\n"), form: diffForm})
		s.sayIf(len(lines) > maxEditLines, own("And "+count(len(lines)-maxEditLines, "more line")+"."))
	}
	var rest []string
	for _, edit := range edits[len(shown):] {
		rest = append(rest, edit.Path)
	}
	s.names("Also changed:", rest)
}

func (h Hunk) line() line {
	switch {
	case h.Lines > 1:
		return line{code(h.Path), own(fmt.Sprintf(", lines %d to %d", h.Line, h.Line+h.Lines-1))}
	case h.Line <= 0:
		return line{code(h.Path)}
	case h.Lines == 1:
		return line{code(h.Path), own(fmt.Sprintf(", line %d", h.Line))}
	}
	return line{code(h.Path), own(fmt.Sprintf(", the lines removed at %d", h.Line))}
}
