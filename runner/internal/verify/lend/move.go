package lend

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Move turns paths in one folder into those in its copy. An editable install, a script's first line and a generated
// Makefile all name the checkout, and would lead a check back there.
type Move struct{ From, To string }

// Path moves a clean, absolute path.
func (m Move) Path(path string) (moved string, inside bool) {
	rest, found := strings.CutPrefix(path, m.From)
	return m.To + rest, found && (rest == "" || rest[0] == '/')
}

// Text moves each mention of the folder, but not that of another whose path holds this one's.
func (m Move) Text(text string) string {
	var out strings.Builder
	for at := 0; ; at += len(m.From) {
		between, after, found := strings.Cut(text[at:], m.From)
		out.WriteString(between)
		if !found {
			return out.String()
		}
		at += len(between)
		next, _ := utf8.DecodeRuneInString(after)
		if isInName(next) || endsInName(text[:at]) {
			out.WriteString(m.From)
		} else {
			out.WriteString(m.To)
		}
	}
}

func isInName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-+@~", r)
}

// endsInName is true of /mnt/old and of a dot, and false of file:// and of a flag such as -I.
func endsInName(text string) bool {
	word := text[len(strings.TrimRightFunc(text, isInName)):]
	return word != "" && word[0] != '-'
}
