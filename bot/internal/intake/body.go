package intake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
)

const (
	// maxBody is the most that GitHub sends. maxKept is twice a comment and an issue of the greatest length, all escaped.
	maxBody = 25 << 20
	maxKept = 2 << 20
	// All bodies together stay under maxMemory. Those over usualBody get half, so that they cannot crowd out the rest.
	maxMemory = 24 << 20
	usualBody = 64 << 10
	chunk     = 4 << 10
)

var (
	errSignature = errors.New("wrong signature")
	errNoMemory  = errors.New("no memory for the body")
)

// verify checks the body's signature as it arrives, and with keep also writes it to kept.
func (h *handler) verify(w http.ResponseWriter, r *http.Request, kept io.Writer, keep bool) error {
	digits, isSHA256 := strings.CutPrefix(strings.ToLower(r.Header.Get("X-Hub-Signature-256")), "sha256=")
	claimed, err := hex.DecodeString(digits)
	if !isSHA256 || err != nil || len(claimed) != sha256.Size || len(h.secret) == 0 {
		return errSignature
	}
	mac := hmac.New(sha256.New, h.secret)
	sink, limit := io.Writer(mac), int64(maxBody)
	if keep {
		sink, limit = io.MultiWriter(mac, kept), maxKept
	}
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	if _, err := io.CopyBuffer(sink, http.MaxBytesReader(w, r.Body, limit), make([]byte, chunk)); err != nil {
		return err
	}
	if !hmac.Equal(mac.Sum(nil), claimed) {
		return errSignature
	}
	return nil
}

// budget counts the bytes that bodies hold.
type budget struct {
	mutex sync.Mutex
	used  int
}

// take gives bytes back if their number is negative.
func (b *budget) take(bytes, limit int) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.used+bytes > limit {
		return false
	}
	b.used += bytes
	return true
}

// keptBody takes memory as bytes arrive, so a sender cannot reserve any by announcing a length.
type keptBody struct {
	budget    *budget
	announced int64
	data      []byte
}

func (k *keptBody) Write(p []byte) (int, error) {
	if needed := len(k.data) + len(p); needed > cap(k.data) {
		size, limit := min(4*needed, usualBody), maxMemory
		if needed > usualBody {
			size, limit = min(2*needed, maxKept), maxMemory/2
		}
		if k.announced > 0 {
			size = min(size, int(k.announced))
		}
		if !k.budget.take(size-cap(k.data), limit) {
			return 0, errNoMemory
		}
		k.data = append(make([]byte, 0, size), k.data...)
	}
	k.data = append(k.data, p...)
	return len(p), nil
}

func (k *keptBody) release() { k.budget.take(-cap(k.data), maxMemory) }
