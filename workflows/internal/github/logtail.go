package github

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	tailBytes   = 12 << 10
	maxLogBytes = 256 << 20
)

// logTail returns the end of a job's log up to its last error, after which there is only cleaning up.
// It drops each line's time, and reads no more than limit bytes.
func logTail(log io.Reader, limit int64) (string, error) {
	bounded := &io.LimitedReader{R: log, N: limit}
	lines := bufio.NewReaderSize(bounded, 64<<10)
	var recent, atError []byte
	for {
		// A line that is longer than the buffer comes in parts.
		line, err := lines.ReadSlice('\n')
		if err != nil && err != io.EOF && err != bufio.ErrBufferFull {
			return "", err
		}
		if len(recent) > 4*tailBytes {
			recent = append(recent[:0], tailOf(recent)...)
		}
		recent = append(recent, withoutTime(line)...)
		if bytes.Contains(line, []byte("##[error]")) {
			atError = append(atError[:0], tailOf(recent)...)
		}
		if err == io.EOF {
			break
		}
	}
	if atError == nil {
		atError = tailOf(recent)
	}
	text := strings.ToValidUTF8(strings.ReplaceAll(string(atError), "\r\n", "\n"), "")
	if bounded.N == 0 {
		text += fmt.Sprintf("\n(Only the first %d bytes of the log were read.)", limit)
	}
	return text, nil
}

func tailOf(text []byte) []byte { return text[max(len(text)-tailBytes, 0):] }

func withoutTime(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	if stamp, rest, found := bytes.Cut(line, []byte("Z ")); found && len(stamp) < len(time.RFC3339Nano) {
		if _, err := time.Parse("2006-01-02T15:04:05", string(stamp)); err == nil {
			return rest
		}
	}
	return line
}
