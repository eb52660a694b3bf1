package snapshot

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// fromBase loads the wanted entries of the base, as far as the limits allow.
func (v *view) fromBase(wanted func(item) bool) ([]changeset.Entry, error) {
	items, err := v.shadow.list(v.origin.Base)
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(i item) bool { return !wanted(i) })
	sizes, err := v.shadow.sizes(items)
	if err != nil {
		return nil, err
	}
	var total int64
	for i, size := range sizes {
		if size > changeset.MaxBeforeBytes || total+size > MaxBeforeTotal {
			sizes[i] = -1
		} else {
			total += size
		}
	}
	return v.shadow.entries(items, sizes)
}

func (g git) sizes(items []item) ([]int64, error) {
	output, err := g.feed(blobNames(items), "cat-file", "--batch-check=%(objectsize)")
	sizes, answers := make([]int64, len(items)), strings.NewReader(output)
	for i, entry := range items {
		if err == nil && entry.isBlob() {
			_, err = fmt.Fscan(answers, &sizes[i])
		}
	}
	return sizes, err
}

// entries loads the content of items, but for those whose size is given as negative.
func (g git) entries(items []item, sizes []int64) ([]changeset.Entry, error) {
	var request strings.Builder
	var total int64
	for i, entry := range items {
		if entry.isBlob() && sizes[i] >= 0 {
			fmt.Fprintln(&request, entry.object)
			total += sizes[i] + 2 // an empty header line, and a newline after the content
		}
	}
	content := bytes.NewBuffer(make([]byte, 0, total+bytes.MinRead))
	if _, err := g.stream(strings.NewReader(request.String()), content, "cat-file", "--batch="); err != nil {
		return nil, err
	}
	if int64(content.Len()) != total {
		return nil, io.ErrUnexpectedEOF
	}
	entries := make([]changeset.Entry, len(items))
	for i, entry := range items {
		entries[i] = changeset.Entry{Path: entry.path, Mode: entry.fileMode()}
		if entry.mode == gitlinkMode {
			entries[i].Data = []byte(entry.object)
		} else if entry.isBlob() && sizes[i] >= 0 {
			entries[i].Data = content.Next(int(sizes[i]) + 2)[1 : 1+sizes[i]]
		}
	}
	return entries, nil
}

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
