package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/tree"
)

const (
	fileName = "record.json"
	maxBytes = 4 << 20
	maxRaces = 10
)

// Ref is where a task's record lives.
func Ref(id string) string { return "refs/surehand/tasks/" + id }

// Load returns a task's record, or nil if there is none.
func Load(ctx context.Context, remote *gitremote.Remote, id string) (*Record, error) {
	_, data, err := read(ctx, remote, id)
	if err != nil || data == nil {
		return nil, err
	}
	return decode(id, data)
}

// Update stores what change makes of the record, which is nil if there is none yet, and returns it.
// If another writer gets there first, change is called again with what that one wrote.
func Update(ctx context.Context, remote *gitremote.Remote, id, subject string, change func(*Record) (*Record, error)) (*Record, error) {
	for range maxRaces {
		old, stored, err := read(ctx, remote, id)
		if err != nil {
			return nil, err
		}
		var r *Record
		if stored != nil {
			if r, err = decode(id, stored); err != nil {
				return nil, err
			}
		}
		if r, err = change(r); err != nil {
			return nil, err
		}
		data, err := json.MarshalIndent(r, "", "  ")
		if data = append(data, '\n'); err != nil || bytes.Equal(data, stored) {
			return r, err
		}
		if err := write(ctx, remote, id, old, subject, data); !errors.Is(err, gitremote.ErrMoved) {
			return r, err
		}
	}
	return nil, fmt.Errorf("the record of task %s keeps changing; re-run the job once the task's other runs have ended", id)
}

// read returns nil data if there is no record.
func read(ctx context.Context, remote *gitremote.Remote, id string) (plumbing.Hash, []byte, error) {
	refs, err := remote.Refs(ctx)
	at := refs.Get(Ref(id))
	if err != nil || at.IsZero() {
		return at, nil, err
	}
	commit, err := remote.Fetch(ctx, at, memory.NewStorage())
	if err != nil {
		return at, nil, err
	}
	file, err := commit.File(fileName)
	if err != nil || file.Size > maxBytes {
		return at, nil, damaged(id)
	}
	text, err := file.Contents()
	return at, []byte(text), err
}

func write(ctx context.Context, remote *gitremote.Remote, id string, old plumbing.Hash, subject string, data []byte) error {
	if len(data) > maxBytes {
		return fmt.Errorf("the record of task %s would be over %d MB; shorten the task or the config", id, maxBytes>>20)
	}
	objects := memory.NewStorage()
	root, err := tree.Build(objects, plumbing.ZeroHash, []changeset.Entry{{Path: fileName, Mode: changeset.Regular, Data: data}}, objects)
	if err != nil {
		return err
	}
	commit, err := gitremote.Commit(objects, root, old, subject+"\n", time.Now())
	if err != nil {
		return err
	}
	return remote.Push(ctx, gitremote.Swap{Ref: Ref(id), Old: old, New: commit, Objects: objects})
}
