package result

import "github.com/surehand-dev/surehand/runner/internal/secrets"

// Redact hides whatever in text looks like a secret.
func Redact(text string) string { return secrets.Redact(text) }

// Quote returns any text as an inert, fenced Markdown block of at most limit bytes, with no line ending after it.
// It keeps the start of a longer text, and returns "" for a blank one or if nothing fits.
func Quote(text string, limit int) string {
	var s section
	if s.quote(text, false); len(s.blocks) == 0 {
		return ""
	}
	// Defusing and the fence add bytes, in a number that depends on the text.
	for room := min(limit, len(s.blocks[0].excerpt)); room > 0; {
		m := markdown{excerptBytes: room}
		block := m.excerpt(s.blocks[0])
		if len(block) <= limit {
			return block
		}
		room = min(room-1, room*limit/len(block))
	}
	return ""
}

// Markdown returns the baton as an inert section of a report, marked unverified. It is "" for a nil or empty baton.
func (b *Baton) Markdown() string {
	s := b.section()
	if len(s.blocks) == 0 {
		return ""
	}
	m := markdown{excerptBytes: maxExcerptBytes}
	return m.render([]section{s}, "### ")
}
