package changeset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
)

const (
	format = "changeset/v1"
	// maxHeaderBytes has room for maxFiles paths of the greatest length.
	maxHeaderBytes = 64 << 20
)

type header struct {
	Format  string        `json:"format"`
	Base    string        `json:"base"`
	Entries []headerEntry `json:"entries"`
}

type headerEntry struct {
	// Path is bytes, so base64: a JSON string would lose what is not UTF-8.
	Path []byte `json:"path"`
	Mode Mode   `json:"mode"`
	Size int64  `json:"size"`
}

func (s *Set) header() header {
	h := header{format, s.Base, make([]headerEntry, len(s.Entries))}
	for i, e := range s.Entries {
		h.Entries[i] = headerEntry{[]byte(e.Path), e.Mode, int64(len(e.Data))}
	}
	return h
}

// Encode writes the set as "changeset/v1": one line of JSON, then the data of each entry.
// It writes nothing if the set is past the limits.
func (s *Set) Encode(w io.Writer) error {
	h := s.header()
	if err := h.check(); err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(h); err != nil {
		return err
	}
	for _, e := range s.Entries {
		if _, err := w.Write(e.Data); err != nil {
			return err
		}
	}
	return nil
}

// Decode reads what Encode wrote, from a source that need not be trusted. It checks the form and the size limits;
// paths, modes and contents are for Review to judge.
func Decode(r io.Reader) (*Set, error) {
	limited := &io.LimitedReader{R: r, N: maxHeaderBytes}
	in := bufio.NewReader(limited)
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	limited.N = maxBytes + 1
	set := &Set{Base: h.Base}
	for _, e := range h.Entries {
		entry := Entry{Path: string(e.Path), Mode: e.Mode}
		if e.Size > 0 {
			// Memory grows with what arrives, not with what the header claims.
			entry.Data, err = io.ReadAll(io.LimitReader(in, e.Size))
			if err != nil {
				return nil, fmt.Errorf("read the change set: %w", err)
			}
		}
		if int64(len(entry.Data)) < e.Size {
			return nil, damaged(fmt.Sprintf("it ends inside %.200q", e.Path))
		}
		set.Entries = append(set.Entries, entry)
	}
	if _, err := in.ReadByte(); err == nil {
		return nil, damaged("data follows its last file")
	} else if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the change set: %w", err)
	}
	return set, nil
}

func readHeader(in *bufio.Reader) (h header, err error) {
	line, err := in.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return h, damaged(fmt.Sprintf("its header is cut off, or longer than %d MiB", maxHeaderBytes>>20))
	} else if err != nil {
		return h, fmt.Errorf("read the change set: %w", err)
	}
	var version struct{ Format string }
	if json.Unmarshal(line, &version) != nil {
		return h, damaged("its header is not JSON")
	}
	if version.Format != format {
		return h, fmt.Errorf("the change set has format %.40q, and this Surehand reads %q; use one version of Surehand in every job", version.Format, format)
	}
	// An entry has three commas. Counting them first keeps a flood of empty entries from being allocated.
	if commas := bytes.Count(line, []byte(",")); commas > 3*maxFiles+2 {
		return h, tooLarge(Oversize(commas/3, 0, 0, ""))
	}
	if json.Unmarshal(line, &h) != nil {
		return h, damaged("its header has a value of the wrong type")
	}
	return h, h.check()
}

func (h header) check() error {
	if h.Base != "" && !isObjectID(h.Base) {
		return damaged("its base is not a commit id")
	}
	for _, e := range h.Entries {
		if e.Size < 0 {
			return damaged(fmt.Sprintf("%.200q has a negative size", e.Path))
		}
	}
	return tooLarge(h.oversize())
}

func (h header) oversize() []result.Refusal {
	var total int64
	var largest headerEntry
	for _, e := range h.Entries {
		// The clamp keeps absurd sizes from overflowing the sum.
		total += min(e.Size, 1<<40)
		if e.Size > largest.Size {
			largest = e
		}
	}
	return Oversize(len(h.Entries), total, largest.Size, string(largest.Path))
}

func tooLarge(refused []result.Refusal) error {
	if len(refused) == 0 {
		return nil
	}
	return fmt.Errorf("the change set is too large: %s; %s", refused[0].Cause, refused[0].Remedy)
}

func damaged(how string) error {
	return fmt.Errorf("the change set is damaged: %s; run the task again", how)
}

func isObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == "" && strings.Trim(id, "0") != ""
}
