package service

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/internal/disk"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	receiptVersion  = "receipt/v1"
	maxReceiptBytes = 4 << 10
)

// receipts is a folder with a file for each idempotency key that was accepted.
type receipts string

type receipt struct {
	Version string `json:"version"`
	// Request is a digest.
	Request string `json:"request"`
	Task    string `json:"task"`
}

// lock lets one request in at a time, among all servers that share the ledger.
func (dir receipts) lock() (io.Closer, error) {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return nil, err
	}
	return disk.LockFolder(string(dir))
}

// find returns the task that an earlier copy of r went to, or "".
func (dir receipts) find(r Request) (task string, err error) {
	if len(r.IdempotencyKey) > maxIdempotencyBytes {
		return "", refuse(http.StatusBadRequest, "the idempotency key is over %d bytes: use a UUID", maxIdempotencyBytes)
	}
	content, _, err := files.Head(dir.path(r), maxReceiptBytes) // one that is cut off does not parse
	if r.IdempotencyKey == "" || errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var stored receipt
	if err := json.Unmarshal(content, &stored); err != nil || stored.Version != receiptVersion {
		return "", fmt.Errorf("%s is %.40q and not %s, so this request may have run: upgrade Surehand, or see `surehand status`", dir.path(r), stored.Version, receiptVersion)
	}
	if stored.Request != digest(r) {
		return "", refuse(http.StatusUnprocessableEntity, "this idempotency key came with a different request before: use a new key for each new request")
	}
	return stored.Task, nil
}

// keep must succeed before the leg does anything.
func (dir receipts) keep(r Request, task string) error {
	if r.IdempotencyKey == "" {
		return nil
	}
	content, _ := json.Marshal(receipt{Version: receiptVersion, Request: digest(r), Task: task}) // strings always encode
	return errors.Join(files.Write(dir.path(r), content), disk.SyncFolder(string(dir)))
}

func (dir receipts) path(r Request) string {
	return filepath.Join(string(dir), fmt.Sprintf("%x.json", sha256.Sum256([]byte(r.IdempotencyKey))))
}

// digest is of the fields, so that their order and spacing change nothing.
func digest(r Request) string {
	content, _ := json.Marshal(r) // it came from JSON
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
