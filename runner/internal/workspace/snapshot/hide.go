package snapshot

import (
	"bytes"
	"io"
)

// hider passes on what `git grep -nz` prints, in its usual form, but for the lines of hidden files.
type hider struct {
	out    io.Writer
	hidden Globs
	// head is the record's path and line number so far, each of which ends in a NUL.
	head           []byte
	fields         int
	dropsThisMatch bool
}

func (h *hider) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		end := byte(0)
		if h.fields == 2 {
			end = '\n'
		}
		piece, ended := rest, false
		if i := bytes.IndexByte(rest, end); i >= 0 {
			piece, ended = rest[:i+1], true
		}
		rest = rest[len(piece):]
		if h.fields < 2 {
			h.head = append(h.head, piece...)
			if !ended || h.fields == 0 {
				piece = nil
			} else {
				h.dropsThisMatch = h.hidden.Match(string(h.head[:bytes.IndexByte(h.head, 0)]))
				piece, h.head = bytes.ReplaceAll(h.head, []byte{0}, []byte(":")), h.head[:0]
			}
		}
		if ended {
			h.fields = (h.fields + 1) % 3
		}
		if !h.dropsThisMatch {
			if _, err := h.out.Write(piece); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
