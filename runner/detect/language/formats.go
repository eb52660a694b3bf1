package language

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

// decode parses a file. A missing one gives the zero value, and a broken one is also named as unreadable.
func decode[T any](files *source.Files, name string, unmarshal func([]byte, any) error) (value T) {
	text := files.Text(name)
	if strings.TrimSpace(text) == "" {
		return value
	}
	if err := unmarshal([]byte(text), &value); err != nil {
		files.CannotRead(name, err)
	}
	return value
}

func readTOML[T any](p *project, name string) T {
	return decode[T](p.survey.Files, p.path(name), toml.Unmarshal)
}

func readJSON[T any](p *project, name string) T {
	return decode[T](p.survey.Files, p.path(name), unmarshalJSON)
}

func readXML[T any](p *project, name string) T {
	return decode[T](p.survey.Files, p.path(name), unmarshalXML)
}

// unmarshalJSON allows comments, and skips a field of an unexpected type as the package managers do.
func unmarshalJSON(data []byte, value any) error {
	const maxCommented = 64 << 10 // that parser has no limit on nesting
	if len(data) <= maxCommented && !json.Valid(data) {
		standard, err := hujson.Standardize(append(data, '\n'))
		if err != nil {
			return err
		}
		data = standard
	}
	err := json.Unmarshal(data, value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

// unmarshalXML ignores the declared encoding, since all that is read is ASCII.
func unmarshalXML(data []byte, value any) error {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(strings.TrimSpace(string(data)), "?")))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder.Decode(value)
}

// match returns the first group of pattern in text, or "".
func match(text, pattern string) string {
	if groups := regexp.MustCompile(pattern).FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}

// matches returns the first group of each match.
func matches(text, pattern string) (found []string) {
	for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, groups[1])
	}
	return found
}

// texts returns the strings in a value that a format lets be a string, a list, or a table with them under key.
func texts(value any, key string) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, texts(item, key)...)
		}
	case map[string]any:
		return texts(value[key], key)
	}
	return found
}
