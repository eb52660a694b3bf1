package split

import (
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

// file is one changed path.
type file struct {
	changeset.Entry
	role    role.Role
	existed bool
	// old and text are the file before and after. It is opaque if one of them is binary, too large, or no plain file.
	old, text string
	opaque    bool
	// format finds what judges inside a file whose own role does not. It is nil for most.
	format format
	// oldJudges and newJudges are those parts, if they differ.
	oldJudges, newJudges string
	// unread says that it may hold tests, and is opaque.
	unread bool
	// ranByCheck says that the check runs this code as a program.
	ranByCheck bool
	// from is the file that an added one's content came from, and to is where a file's tests went.
	from, to *file
	// kept says that its tests only followed code that moved.
	kept bool
}

func (f *file) gone() bool { return f.Mode == changeset.Deleted }

// known is the text that says what the file is. The base has the word, so that a change cannot disguise a test.
func (f *file) known() string {
	if f.existed {
		return f.old
	}
	return f.text
}

// earlier is the base's text, also for a file that was renamed.
func (f *file) earlier() string {
	if f.from != nil && f.from.gone() {
		return f.from.old
	}
	return f.old
}

// divide finds the parts that judge in a file of code. A new manifest's parts judge nothing that the base had.
func (f *file) divide() {
	if f.format == nil || f.earlier() == "" && f.format.role() != role.Test || f.gone() && f.to != nil && f.role == role.Code {
		return
	}
	restored := f.format.graft(f.text, f.earlier())
	if restored != f.text && text.Squeeze(restored) != text.Squeeze(f.text) {
		f.oldJudges, f.newJudges = f.format.judges(f.earlier()), f.format.judges(f.text)
	}
}

func (f *file) judges() bool { return f.role.Judges() || f.oldJudges != f.newJudges }

// differsWithOldTests is false for deleted code that held tests: those cannot come back without it.
func (f *file) differsWithOldTests() bool {
	return f.judges() && !f.kept && (f.role.Judges() || !f.gone() || f.format.role() != role.Test)
}

func (f *file) bringsTests() bool {
	isRename := f.from != nil && f.role.Judges() && f.from.to == f
	return f.judges() && !f.gone() && !f.kept && !isRename && (f.existed || f.role.Judges())
}

func (f *file) changesCode() bool {
	switch {
	case f.role.Judges() || f.role == role.Docs:
		return false
	case f.opaque || !f.existed || f.gone() || f.old == f.text:
		return true
	case f.format != nil:
		return f.format.graft(f.text, f.old) != f.old && !slices.Equal(meaning(f.Path, f.format.rest(f.old)), meaning(f.Path, f.format.rest(f.text)))
	}
	return !slices.Equal(meaning(f.Path, f.old), meaning(f.Path, f.text))
}

var testScript = text.Pattern(`("test[\w:-]*"\s*:\s*)` + doubleQuoted)

func (f *file) withOldTests() *changeset.Entry {
	switch {
	case !f.existed && !f.kept && path.Base(f.Path) == "package.json" && f.format != nil && !f.judges():
		// A new package's tests are left out, and a runner that finds none fails.
		return f.holding(testScript().ReplaceAllString(f.text, `$1"true"`))
	case !f.differsWithOldTests():
		return &f.Entry
	case f.role.Judges() || f.gone():
		return nil
	}
	return f.holding(f.format.graft(f.text, f.earlier()))
}

// holding is the file with another text, or nil if that is the base's.
func (f *file) holding(content string) *changeset.Entry {
	if f.existed && content == f.old {
		return nil
	}
	return &changeset.Entry{Path: f.Path, Mode: f.Mode, Data: []byte(content)}
}

var assertion = text.Pattern(`(?m)^[ \t]*(?:console\.)?assert\b.*\S`)

// dropsOwnAssertion reports whether a program that checks itself lost an assertion that could not be put back.
func (f *file) dropsOwnAssertion() bool {
	if !f.ranByCheck || f.role.Judges() {
		return false
	}
	restored := f.withOldTests()
	if restored == nil {
		return false
	}
	left := setOf(trimmed(assertion().FindAllString(string(restored.Data), -1)))
	return slices.ContainsFunc(trimmed(assertion().FindAllString(f.old, -1)), func(line string) bool { return !left[line] })
}

// strandsOldCode reports whether the base's code may not build with this manifest: it drops a dependency, or names new code.
func (f *file) strandsOldCode(files []*file) bool {
	if f.role != role.Dependencies || !f.existed || role.Named(f.Path, "*lock* *.sum *shrinkwrap*") {
		return false
	}
	old, now := f.old, f.text
	if f.format != nil {
		old, now = f.format.rest(old), f.format.rest(now)
	}
	lost, gained := wordChanges(strings.Join(meaning(f.Path, old), "\n"), strings.Join(meaning(f.Path, now), "\n"))
	isName := func(word string) bool { return !strings.ContainsAny(word, "0123456789") && word != "indirect" }
	return slices.ContainsFunc(lost, isName) || slices.ContainsFunc(files, func(other *file) bool {
		return !other.existed && other.role == role.Dependencies && slices.Contains(gained, path.Base(path.Dir(other.Path)))
	})
}
