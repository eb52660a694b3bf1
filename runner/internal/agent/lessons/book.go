package lessons

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	// minHarmful keeps one or two hard tasks from evicting a lesson.
	minHarmful = 3
	maxFaults  = 5
)

// Lesson is a rule, and what has become of it.
type Lesson struct {
	ID, If, Then     string
	Helpful, Harmful int
	// Fresh is the day on which it was added or last voted helpful. Evicted is the reason, if it was.
	Fresh, Evicted string
}

func (l Lesson) String() string { return fmt.Sprintf("If %s, then %s", l.If, l.Then) }

// Unfit says whether the lesson is due to be evicted, as harmful or stale, and why. Otherwise both are empty.
func (l Lesson) Unfit(now time.Time, staleDays int) (state, why string) {
	switch {
	case l.Evicted != "":
	case l.Harmful >= minHarmful && l.Harmful > l.Helpful:
		return "harmful", fmt.Sprintf("%d tasks failed with it, and %d passed", l.Harmful, l.Helpful)
	case l.Fresh < day(now.AddDate(0, 0, -staleDays)):
		return "stale", fmt.Sprintf("no task has passed with it in %d days", staleDays)
	}
	return "", ""
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Book is the file, read.
type Book struct {
	// Faults has a sentence for each of the first lines that were passed over.
	Faults []string

	added, evicted map[string]record
	// votes are keyed by task.
	votes map[string]record
	// unsaved are the lines that Save will append.
	unsaved []byte
}

// Read passes over what it cannot use, so that a bad merge or a newer Surehand's record stops no task.
func Read(data []byte) (*Book, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is over %d MiB: remove the lines of evicted lessons by hand", changeset.LessonsPath, MaxBytes>>20)
	}
	b := &Book{added: map[string]record{}, evicted: map[string]record{}, votes: map[string]record{}}
	// Text trims blank lines at the start, which count in a line's number.
	blank := bytes.Count(data[:len(data)-len(bytes.TrimLeft(data, "\ufeff \t\r\n"))], []byte("\n"))
	broken := 0
	for i, line := range strings.Split(files.Text(data), "\n") {
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if line == "" {
			continue
		}
		r, err := readRecord(line)
		if err == nil {
			b.take(r)
			continue
		}
		broken++
		if broken <= maxFaults {
			b.Faults = append(b.Faults, fmt.Sprintf("%s:%d is not used: %v.", changeset.LessonsPath, blank+i+1, err))
		}
	}
	if broken > maxFaults {
		b.Faults = append(b.Faults, fmt.Sprintf("In all, %d lines of %s are not used.", broken, changeset.LessonsPath))
	}
	return b, nil
}

// take keeps the earliest of rival records, and settles a tie by their content.
func (b *Book) take(r record) {
	among, key := b.added, r.ID
	switch r.Op {
	case opVote:
		among, key = b.votes, r.Task
	case opEvict:
		among = b.evicted
	}
	if rival, found := among[key]; !found || string(r.line()) < string(rival.line()) {
		among[key] = r
	}
}

// Lessons lists all, evicted or not, by id.
func (b *Book) Lessons() []Lesson {
	byID := map[string]*Lesson{}
	for id, r := range b.added {
		byID[id] = &Lesson{ID: id, If: r.If, Then: r.Then, Fresh: r.Date, Evicted: b.evicted[id].Why}
	}
	for _, vote := range b.votes {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(vote.Lessons))) {
			if l := byID[id]; l != nil && vote.Outcome == result.Pass {
				l.Helpful, l.Fresh = l.Helpful+1, max(l.Fresh, vote.Date)
			} else if l != nil {
				l.Harmful++
			}
		}
	}
	var all []Lesson
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		all = append(all, *byID[id])
	}
	return all
}

// Votes counts the tasks that have voted.
func (b *Book) Votes() int { return len(b.votes) }
