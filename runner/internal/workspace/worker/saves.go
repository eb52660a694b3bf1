package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/text"
)

// maxLostPath keeps the list of lost paths fit to show to a model.
const maxLostPath = 300

// Save writes how the workspace differs from the previous Save or Restore. If nothing does, it writes nothing.
// After an error, drop what was written: the next Save covers it again.
func (c *Client) Save(ctx context.Context, out io.Writer) (changed bool, err error) {
	err = c.exchange(ctx, pathSave, bytes.NewReader(c.lastSave[:]), callTime, func(body io.ReadCloser) error {
		var check snapshot.SealCheck
		size, err := io.Copy(io.MultiWriter(out, &check), http.MaxBytesReader(nil, body, snapshot.MaxSaveBytes))
		if err != nil || size == 0 {
			return err
		}
		seal, err := check.Seal()
		if err == nil {
			c.lastSave, changed = seal, true
		}
		return err
	})
	return changed, err
}

// Restore brings a fresh workspace, after Begin, to the state of the last of saves, which are files in order.
func (c *Client) Restore(ctx context.Context, saves []string) (snapshot.Restored, error) {
	// A file that cannot be read would otherwise look like a lost worker.
	unreadable := make(chan error, 1)
	reply, err := upload[snapshot.Restored](ctx, c, pathRestore, func(out io.Writer) error {
		err := snapshot.WriteSaves(out, saves)
		if _, ours := errors.AsType[*os.PathError](err); ours {
			unreadable <- err
		}
		return err
	})
	if len(unreadable) > 0 {
		return snapshot.Restored{}, fmt.Errorf("a save cannot be read: %w", <-unreadable)
	} else if err != nil {
		return snapshot.Restored{}, err
	}
	c.lastSave, reply.Lost = reply.Seal, printablePaths(reply.Lost)
	return reply, nil
}

func printablePaths(paths []string) (printable []string) {
	for _, path := range paths[:min(len(paths), snapshot.MaxLost)] {
		printable = append(printable, text.Printable(fmt.Sprintf("%.*s", maxLostPath, path)))
	}
	return printable
}

func (s *server) save(w http.ResponseWriter, r *http.Request) {
	var after snapshot.Seal
	var save io.ReadCloser
	_, err := io.ReadFull(r.Body, after[:])
	if err == nil {
		save, err = s.repo.Saves.Save(after)
	}
	if err != nil {
		http.Error(w, "the workspace cannot be saved: "+err.Error(), http.StatusInternalServerError)
	} else if save != nil {
		defer save.Close()
		if _, err := io.Copy(w, save); err != nil {
			panic(http.ErrAbortHandler) // an empty reply would say that nothing has changed
		}
	}
}

func (s *server) restore(w http.ResponseWriter, r *http.Request) {
	restored, err := s.repo.Saves.Restore(r.Body)
	_, _ = io.Copy(io.Discard, r.Body)            // a client that is still sending would miss the answer
	restored.Lost = printablePaths(restored.Lost) // a JSON string would not keep a name that is not UTF-8
	respond(w, restored, err)
}
