package lessons

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
)

// Open reads a checkout's working file, which need not exist.
func Open(checkout string) (*Book, error) {
	data, err := readWorking(checkout, changeset.LessonsPath)
	if err != nil {
		return nil, err
	}
	return Read(data)
}

func readWorking(checkout, name string) ([]byte, error) {
	file := filepath.Join(checkout, name)
	if files.Resolve(file) != file {
		return nil, fmt.Errorf("%s is reached through a link, which a task does not follow: make it a regular file", name)
	}
	data, _, err := files.Head(file, MaxBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Add reports whether the lesson is new.
func (b *Book) Add(condition, advice string, now time.Time) (id string, isNew bool, err error) {
	r := record{Schema: schema, Op: opAdd, Date: day(now), If: condition, Then: advice}
	if err := cmp.Or(r.settle(), result.CheckSecrets("it", r.If+"\n"+r.Then)); err != nil {
		return "", false, fmt.Errorf("the lesson was not added: %w", err)
	}
	if len(keywords(r.If)) == 0 {
		return "", false, errors.New(`the lesson was not added: no task could match its "if"; use words that such a task would hold`)
	}
	if eviction, found := b.evicted[r.ID]; found {
		return "", false, fmt.Errorf("that is lesson %s, which was evicted (%s): reword it to start afresh", r.ID, eviction.Why)
	}
	_, known := b.added[r.ID]
	if !known {
		b.write(r)
	}
	return r.ID, !known, nil
}

// Vote returns the lessons that a task's outcome counts for or against. Its error says why there are none.
func (b *Book) Vote(outcome *result.Result, now time.Time) ([]string, error) {
	ids := slices.DeleteFunc(slices.Clone(cmp.Or(outcome.Plan, &result.Plan{}).Lessons), func(id string) bool { return b.added[id].ID == "" })
	_, voted := b.votes[outcome.Task]
	switch {
	case voted:
		return nil, errors.New("it has voted already")
	case outcome.Task == "" || len(outcome.Task) > maxPartRunes:
		return nil, errors.New("it has no usable id")
	case len(ids) == 0:
		return nil, errors.New("its plan had none of this file's lessons")
	case outcome.Ended != result.Clean || len(outcome.NeedsYou) > 0:
		return nil, errors.New("it has not finished")
	case outcome.Outcome != result.Pass && outcome.Outcome != result.Fail:
		return nil, errors.New("it was not checked")
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	b.write(record{Schema: schema, Op: opVote, Date: day(now), Task: outcome.Task, Outcome: outcome.Outcome, Lessons: ids})
	return ids, nil
}

// Evict retires a lesson for good. Evicting it again changes nothing.
func (b *Book) Evict(id, why string, now time.Time) error {
	id = strings.ToLower(strings.TrimSpace(id))
	if _, known := b.added[id]; !known {
		return fmt.Errorf("there is no lesson %.40q: see `surehand lessons stats`", id)
	}
	if _, done := b.evicted[id]; !done {
		b.write(record{Schema: schema, Op: opEvict, Date: day(now), ID: id, Why: why})
	}
	return nil
}

func (b *Book) write(r record) {
	b.take(r)
	b.unsaved = append(b.unsaved, r.line()...)
}

// Save appends the new records, and has git merge the file by keeping both sides' lines.
func (b *Book) Save(checkout string) error {
	if len(b.unsaved) == 0 {
		return nil
	}
	dir, name := path.Split(changeset.LessonsPath)
	attributes, err := readWorking(checkout, dir+".gitattributes")
	if err == nil && !bytes.Contains(attributes, []byte(name)) {
		err = appendLines(checkout, dir+".gitattributes", []byte(name+" merge=union\n"))
	}
	if err == nil {
		err = appendLines(checkout, changeset.LessonsPath, b.unsaved)
	}
	if err == nil {
		b.unsaved = nil
	}
	return err
}

// appendLines makes one write, so that two commands at once lose nothing.
func appendLines(checkout, name string, lines []byte) error {
	old, err := readWorking(checkout, name)
	if err != nil {
		return err
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		lines = append([]byte("\n"), lines...)
	}
	if bytes.Contains(old, []byte("\r\n")) {
		lines = bytes.ReplaceAll(lines, []byte("\n"), []byte("\r\n"))
	}
	if bytes.IndexByte(old, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8, so git cannot merge it: save it as UTF-8", name)
	}
	if len(old)+len(lines) > MaxBytes {
		return fmt.Errorf("%s would be over %d MiB: remove the lines of evicted lessons by hand", name, MaxBytes>>20)
	}
	name = filepath.Join(checkout, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	written, err := file.Write(lines)
	if end, seekErr := file.Seek(0, io.SeekCurrent); err != nil && written > 0 && seekErr == nil {
		err = errors.Join(err, file.Truncate(end-int64(written))) // half a line would spoil the file
	}
	return errors.Join(err, file.Close())
}
