package command

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxTaskLength is in characters, and above what GitHub allows in a workflow's inputs or an issue.
const MaxTaskLength = 100_000

func TaskText(typed string) (string, error) {
	text := strings.ReplaceAll(strings.ToValidUTF8(typed, "\uFFFD"), "\r\n", "\n")
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
	if text == "" {
		return "", errors.New("the task is empty; say what to do in the task input")
	}
	if length := utf8.RuneCountInString(text); length > MaxTaskLength {
		return "", fmt.Errorf("the task has %d characters, and the limit is %d; commit the details as a file and name it in the task", length, MaxTaskLength)
	}
	return text, nil
}
