package repo

import "strings"

// MaxFileBytes is far more than a config, a workflow or a lease's note has, and all that config.Detect reads of a manifest.
// What is cut there fails the reader's own parsing.
const MaxFileBytes = 1 << 20

// PlainText undoes what an editor or a checkout on Windows does to a file.
func PlainText(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
}
