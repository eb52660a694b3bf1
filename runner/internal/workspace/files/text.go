package files

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/surehand-dev/surehand/runner/text"
)

// Text is a file's content as clean text, however the editor saved it.
func Text(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content) // replaces what it cannot read
	return strings.TrimSpace(text.Printable(withLF(string(decoded))))
}
