package snapshot

import (
	"bytes"
	"fmt"
	"io"
	"slices"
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
