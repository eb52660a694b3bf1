package files

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxEditBytes = 8 << 20
	maxMatches   = 10_000
)

// Edited returns the content of path with before replaced by after. Line ends match whether they are LF or CRLF,
// and new lines take the ending of the line where the match starts.
func Edited(path, before, after string, all bool) ([]byte, error) {
	if before == "" {
		return nil, errors.New("old is empty; use write to create a file")
	}
	raw, whole, err := Head(path, maxEditBytes)
	if err != nil {
		return nil, err
	}
	if !whole {
		return nil, fmt.Errorf("the file is over %d MiB; change it with bash", maxEditBytes>>20)
	}
	content := string(raw)
	pattern, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(withLF(before)), "\n", `\r?\n`))
	if err != nil {
		return nil, errors.New("old is too long or not valid text; use write or bash")
	}
	matches := pattern.FindAllStringIndex(content, maxMatches+1)
	switch {
	case len(matches) == 0:
		return nil, errors.New("old is not in the file; read the file again and copy the text exactly, without line numbers")
	case len(matches) > maxMatches:
		return nil, fmt.Errorf("old is in the file over %d times; single one out, or change it with bash", maxMatches)
	case all && len(matches)*len(after) > maxEditBytes:
		return nil, fmt.Errorf("that would write over %d MiB; change it with bash", maxEditBytes>>20)
	case len(matches) > 1 && !all:
		return nil, fmt.Errorf("old is in the file %d times; add surrounding lines to single one out, or set all", len(matches))
	}
	var out []byte
	copied := 0
	after = withLF(after)
	for _, match := range matches {
		replacement := after
		if strings.Contains(after, "\n") && endsInCRLF(content, match[0]) {
			replacement = strings.ReplaceAll(after, "\n", "\r\n")
		}
		out = append(append(out, content[copied:match[0]]...), replacement...)
		copied = match[1]
	}
	return append(out, content[copied:]...), nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// endsInCRLF looks at the line that holds offset, or at the one before if that is the last and has no ending.
func endsInCRLF(content string, offset int) bool {
	end := strings.LastIndexByte(content[:offset], '\n')
	if next := strings.IndexByte(content[offset:], '\n'); next >= 0 {
		end = offset + next
	}
	return end > 0 && content[end-1] == '\r'
}
