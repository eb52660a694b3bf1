// Package lessons keeps if-then rules in a file that only grows. What the file means depends on neither the order of
// its lines nor on repeats, so the union of two branches' lines is their merge.
package lessons

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	schema       = "lessons/v1"
	maxPartRunes = 500
	// MaxBytes bounds the file.
	MaxBytes = 4 << 20
)

// The kinds of record.
const (
	opAdd   = "add"
	opVote  = "vote"
	opEvict = "evict"
)

// record is one line.
type record struct {
	Schema string `json:"schema"`
	Op     string `json:"op"`
	Date   string `json:"date"`
	// ID is only for readers in an added lesson, whose id always comes from its words.
	ID      string         `json:"id,omitempty"`
	If      string         `json:"if,omitempty"`
	Then    string         `json:"then,omitempty"`
	Task    string         `json:"task,omitempty"`
	Outcome result.Outcome `json:"outcome,omitempty"`
	Lessons []string       `json:"lessons,omitempty"`
	Why     string         `json:"why,omitempty"`
}

func readRecord(line string) (r record, err error) {
	err = json.Unmarshal([]byte(line), &r)
	if r.Schema != schema && (err == nil || r.Schema != "") {
		return r, fmt.Errorf("its schema is %.40q, and this Surehand reads %s", r.Schema, schema)
	}
	if err != nil {
		return r, errors.New("it is not a record, which is a JSON object on one line")
	}
	return r, r.settle()
}

// settle puts the record in its one form, and checks it.
func (r *record) settle() error {
	r.Op, r.ID, r.Outcome = strings.ToLower(r.Op), strings.ToLower(r.ID), result.Outcome(strings.ToLower(string(r.Outcome)))
	if _, err := time.Parse(time.DateOnly, r.Date); err != nil {
		return fmt.Errorf("its date %.40q is not of the form 2026-01-31", r.Date)
	}
	switch r.Op {
	case opAdd:
		r.If, r.Then = part(r.If, "if "), part(r.Then, "then ")
		sum := sha256.Sum256([]byte(strings.ToLower(r.If + "\n" + r.Then)))
		r.ID = fmt.Sprintf("%x", sum[:4])
		return cmp.Or(checkPart("if", r.If), checkPart("then", r.Then))
	case opVote:
		if r.Task == "" || r.Outcome != result.Pass && r.Outcome != result.Fail {
			return errors.New("a vote needs a task, and the outcome pass or fail")
		}
	case opEvict:
		r.Why = cmp.Or(text.OneLine(r.Why, maxPartRunes), "no reason given")
		if r.ID == "" {
			return errors.New("an eviction needs an id")
		}
	default:
		return fmt.Errorf("its op %.40q is not add, vote or evict", r.Op)
	}
	return nil
}

// part is one line, without the word and the punctuation that String puts around it.
func part(s, lead string) string {
	s = norm.NFC.String(text.OneLine(s, MaxBytes))
	for len(s) >= len(lead) && strings.EqualFold(s[:len(lead)], lead) {
		s = s[len(lead):]
	}
	if strings.HasSuffix(s, "..") || strings.HasSuffix(s, " .") { // as in ./... and `git add .`
		return s
	}
	return strings.TrimRight(s, "., ")
}

func checkPart(name, text string) error {
	if count := utf8.RuneCountInString(text); count == 0 || count > maxPartRunes {
		return fmt.Errorf("its %q has %d characters, and needs 1 to %d", name, count, maxPartRunes)
	}
	return nil
}

func (r record) line() []byte { return append(model.PlainJSON(r), '\n') }
