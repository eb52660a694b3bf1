package local

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/agent/lessons"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
)

// CommittedLessons reads the lessons at HEAD. It stops a little past the limit, so that lessons.Read is the one to refuse.
func CommittedLessons(ctx context.Context, checkout string) ([]byte, error) {
	const enough = lessons.MaxBytes + 1024
	output, printed := io.Pipe()
	defer output.Close() // ends a git that has more to write
	go func() {
		// In a batch, a missing file or commit is a header with nothing after it, and not a failure.
		_, err := gitcli.Git{Dir: checkout}.Stream(ctx, strings.NewReader("HEAD:"+changeset.LessonsPath+"\n"), printed, "cat-file", "--batch")
		printed.CloseWithError(err)
	}()
	object, err := io.ReadAll(io.LimitReader(output, enough))
	_, content, _ := bytes.Cut(object, []byte("\n"))
	return bytes.TrimSuffix(content, []byte("\n")), err
}

// Voters reads the named results. With none, it takes those of the checkout's tasks whose plans had lessons, oldest first.
// A replay shows nothing new about them.
func Voters(named []string, dir string, log io.Writer) (outcomes []*result.Result, err error) {
	if len(named) > 0 {
		return readResults(named)
	}
	err = WithStore(func(s *Store) error {
		tasks, err := s.Here(dir)
		for _, summary := range slices.Backward(tasks) {
			t, err := s.Read(summary)
			if err != nil {
				fmt.Fprintf(log, "Task %s does not vote: %v.\n", summary.ID, err)
			} else if report := t.Report(); report.Plan != nil && len(report.Plan.Lessons) > 0 && t.Spec.Replay == "" {
				outcomes = append(outcomes, report)
			}
		}
		return err
	})
	return outcomes, err
}

func readResults(names []string) (outcomes []*result.Result, err error) {
	for _, name := range names {
		data, whole, err := files.Head(name, result.MaxJSONBytes)
		if err != nil {
			return nil, fmt.Errorf("the result cannot be read: %w", err)
		}
		if !whole {
			return nil, fmt.Errorf("%s is over %d MiB, so it is no result", name, result.MaxJSONBytes>>20)
		}
		outcome, err := result.Decode([]byte(files.Text(data)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}
