package snapshot

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// The limits on what Stored returns.
const (
	MaxHandedFiles = 200
	maxHandedBytes = 4 << 20
)

// Stored returns the regular files at or under paths as they were when the task began, whatever the agent has done
// since. With committed set, it leaves out what a person had not committed.
func (r *Repo) Stored(paths []string, committed bool) (entries []changeset.Entry, err error) {
	commit := r.origin.Base
	if committed {
		commit = r.origin.Head
	}
	if commit == "" {
		return nil, nil
	}
	listing, err := r.shadow.run(slices.Concat([]string{"ls-tree", "-r", "-l", "-z", commit, "--"}, paths)...)
	if err != nil {
		return nil, err
	}
	total := 0
	for _, record := range splitNUL(listing) {
		head, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 || !strings.HasPrefix(fields[0], "100") {
			continue
		}
		size, err := strconv.Atoi(fields[3])
		if err != nil {
			continue // a partial clone has not fetched it
		}
		total += size
		if total > maxHandedBytes || len(entries) == MaxHandedFiles {
			return nil, fmt.Errorf("%s holds over %d files or %d MiB: remove some", strings.Join(paths, " with "), MaxHandedFiles, maxHandedBytes>>20)
		}
		var content bytes.Buffer
		if _, err := r.shadow.stream(nil, &content, "cat-file", "blob", fields[2]); err != nil {
			return nil, err
		}
		entries = append(entries, changeset.Entry{Path: path, Mode: changeset.Regular, Data: content.Bytes()})
	}
	return entries, nil
}

// Lines counts the lines of a file in the base. It is -1 where there is no such file.
func (r *Repo) Lines(path string) int {
	var counter lineCounter
	if _, err := r.shadow.stream(nil, &counter, "cat-file", "blob", r.origin.Base+":"+path); err != nil {
		return -1
	}
	return counter.lines
}

type lineCounter struct {
	lines   int
	midLine bool
}

func (c *lineCounter) Write(data []byte) (int, error) {
	for _, b := range data {
		if !c.midLine {
			c.lines++
		}
		c.midLine = b != '\n'
	}
	return len(data), nil
}
