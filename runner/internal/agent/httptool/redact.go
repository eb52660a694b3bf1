package httptool

import (
	"io"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxShownBytes = 16 << 10
	// maxReadBytes leaves room to find a secret that lies across the end of what is shown.
	maxReadBytes = 256 << 10
)

// read returns the start of a body. The status has told the outcome, so a body that breaks off is only marked.
func (s *Set) read(body io.Reader) string {
	data, err := io.ReadAll(io.LimitReader(body, maxReadBytes))
	words := s.printable(string(data))
	whole := err == nil && len(data) < maxReadBytes
	if whole && len(words) <= maxShownBytes {
		return words
	}
	end := len(words)
	if !whole {
		// What was read may end in the first part of a secret.
		for _, spelling := range s.spellings() {
			end = min(end, max(0, len(words)-len(spelling)))
		}
	}
	return text.Head(words, min(end, maxShownBytes)) + "\n[the rest of the reply is not shown]"
}

func (s *Set) withoutSecrets(text string) string {
	for _, spelling := range s.spellings() {
		text = strings.ReplaceAll(text, spelling, "[redacted]")
	}
	return text
}

func (s *Set) printable(text string) string {
	return secrets.Redact(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\u200c' || r == '\u200d' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(s.withoutSecrets(text), "\r\n", "\n")))
}

func (s *Set) spellings() []string { return secrets.Spellings(s.Secrets()...) }

func (s *Set) brief(words string, runes int) string { return text.OneLine(s.printable(words), runes) }
