package testrun

import (
	"bytes"
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

const maxLineBytes = 64 << 10

// lines passes on the start of each line that is written to it, in constant memory.
type lines struct {
	take    func(line string)
	partial []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLineBytes-len(l.partial))]...)
		if piece[len(piece)-1] == '\n' {
			l.take(strings.TrimPrefix(strings.TrimRight(string(l.partial), "\r\n"), "\ufeff"))
			l.partial = l.partial[:0]
		}
	}
	return len(p), nil
}

// end passes on a last line that has no line end.
func (l *lines) end() {
	if len(l.partial) > 0 {
		_, _ = l.Write([]byte("\n")) // never fails
	}
}

func eachLine(from io.Reader, take func(line string)) error {
	l := &lines{take: take}
	_, err := io.Copy(l, from)
	l.end()
	return err
}

var colour = text.Pattern(`\x1b(\[[0-9;]*[mK]|\(B)|\x0f`)

func withoutColour(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return colour().ReplaceAllString(line, "")
}
