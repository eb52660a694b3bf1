package checkpoints

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
)

// memoryBytes lets a usual checkpoint go up even when the disk is full.
const memoryBytes = 4 << 20

// spool holds a zip: in memory while it is small, and then in a file with no name, which is gone however the
// process ends.
type spool struct {
	small []byte
	file  *os.File
	size  int64
	sum   hash.Hash
}

func newSpool() *spool { return &spool{sum: sha256.New()} }

func (s *spool) Write(data []byte) (n int, err error) {
	if s.file == nil && len(s.small)+len(data) > memoryBytes {
		s.file, err = os.CreateTemp("", "surehand-")
		if err != nil {
			return 0, err
		}
		os.Remove(s.file.Name())
		if _, err := s.file.Write(s.small); err != nil {
			return 0, err
		}
		s.small = nil
	}
	if s.file == nil {
		s.small = append(s.small, data...)
	} else if _, err := s.file.Write(data); err != nil {
		return 0, err
	}
	s.size += int64(len(data))
	return s.sum.Write(data)
}

func (s *spool) content() io.ReaderAt {
	if s.file != nil {
		return s.file
	}
	return bytes.NewReader(s.small)
}

func (s *spool) hash() string { return hex.EncodeToString(s.sum.Sum(nil)) }

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
