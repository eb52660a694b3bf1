// Package foreign marks text from outsiders as data for the model.
package foreign

import "fmt"

// Mark puts Markdown between delimiters.
func Mark(kind, author, text string, limit int) string {
	return fmt.Sprintf("%s by %s: %.*q", kind, author, limit, text)
}

// MarkLog puts plain text between delimiters.
func MarkLog(name, text string, limit int) string {
	return fmt.Sprintf("%s: %q", name, text[max(0, len(text)-limit):])
}
