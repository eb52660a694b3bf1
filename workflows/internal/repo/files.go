package repo

import (
	"io"
	"os"
	"strings"
)

// MaxFileBytes is far more than a config, a workflow or a lease's note has, and all that config.Detect reads of a manifest.
const MaxFileBytes = 1 << 20

// ReadHead reads up to maxFileBytes of a file, which open gives. What is cut there fails the caller's own parsing.
func ReadHead(open func(string) (*os.File, error), name string) ([]byte, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileBytes))
}

// PlainText undoes what an editor or a checkout on Windows does to a file.
func PlainText(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
}
