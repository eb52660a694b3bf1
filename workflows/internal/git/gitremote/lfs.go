package gitremote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

const (
	lfsMediaType = "application/vnd.git-lfs+json"
	// lfsBatchSize is the most that GitHub takes in one request.
	lfsBatchSize     = 100
	lfsDownloads     = 8
	maxLFSReplyBytes = 4 << 20
)

// ErrNoObject means that the server does not have an LFS file.
var ErrNoObject = errors.New("the server does not have it")

type lfsRequest struct {
	Operation string              `json:"operation"`
	Transfers []string            `json:"transfers"`
	Objects   []gitcli.LFSPointer `json:"objects"`
}

type lfsReply struct {
	Message string     `json:"message"`
	Objects []lfsOffer `json:"objects"`
}

// lfsOffer says where one file can be had, or why not.
type lfsOffer struct {
	ID      string `json:"oid"`
	Actions struct {
		Download struct {
			Href   string            `json:"href"`
			Header map[string]string `json:"header"`
		} `json:"download"`
	} `json:"actions"`
	Error struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// FetchLFS stores the files of distinct pointers in the folder objects. It returns, for each, why it could not, or nil.
func (r *Remote) FetchLFS(ctx context.Context, pointers []gitcli.LFSPointer, objects string) (failures []error) {
	for batch := range slices.Chunk(pointers, lfsBatchSize) {
		offers, err := retry.Get(ctx, func() ([]lfsOffer, error) { return r.askLFS(ctx, batch) })
		if err != nil { // no later batch would fare better
			return append(failures, slices.Repeat([]error{err}, len(pointers)-len(failures))...)
		}
		outcomes, slots := make([]error, len(batch)), make(chan struct{}, lfsDownloads)
		var downloads sync.WaitGroup
		for i, pointer := range batch {
			slots <- struct{}{}
			downloads.Go(func() {
				defer func() { <-slots }()
				outcomes[i] = retry.Do(ctx, func() error { return r.downloadLFS(ctx, pointer, offers, objects) })
			})
		}
		downloads.Wait()
		failures = append(failures, outcomes...)
	}
	return failures
}

func (r *Remote) askLFS(ctx context.Context, batch []gitcli.LFSPointer) ([]lfsOffer, error) {
	body, err := json.Marshal(lfsRequest{"download", []string{"basic"}, batch})
	if err != nil {
		return nil, err
	}
	address := strings.TrimSuffix(r.endpoint.String(), ".git") + ".git/info/lfs/objects/batch"
	response, err := r.send(ctx, http.MethodPost, address, map[string]string{"Accept": lfsMediaType, "Content-Type": lfsMediaType}, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply lfsReply
	err = json.NewDecoder(io.LimitReader(response.Body, maxLFSReplyBytes)).Decode(&reply)
	if response.StatusCode != http.StatusOK {
		return nil, retry.Classify(errors.New(brief("the server answered "+response.Status+" "+reply.Message)), response)
	}
	return reply.Objects, classify(err)
}

func (r *Remote) downloadLFS(ctx context.Context, pointer gitcli.LFSPointer, offers []lfsOffer, objects string) error {
	at := slices.IndexFunc(offers, func(offer lfsOffer) bool { return offer.ID == pointer.ID })
	if at < 0 || offers[at].Error.Code == http.StatusNotFound {
		return ErrNoObject
	}
	download := offers[at].Actions.Download
	if download.Href == "" {
		return errors.New(brief("the server does not offer it " + offers[at].Error.Message))
	}
	response, err := r.send(ctx, http.MethodGet, download.Href, download.Header, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return retry.Classify(errors.New(brief("the storage answered "+response.Status)), response)
	}
	return storeLFS(response.Body, pointer, objects)
}

// send keeps the address out of its error, because that of a download is signed.
func (r *Remote) send(ctx context.Context, method, address string, header map[string]string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the server gave an address that is not valid")
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := r.http.Do(request)
	if failure, wrapped := errors.AsType[*url.Error](err); wrapped {
		err = failure.Err
	}
	return response, classify(err)
}

// storeLFS gives content its name only once it has proved to be the pointer's file.
func storeLFS(content io.Reader, pointer gitcli.LFSPointer, objects string) error {
	target := pointer.Path(objects)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.Create(target + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), io.LimitReader(content, pointer.Size+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return retry.Later(err)
	}
	if size != pointer.Size || fmt.Sprintf("%x", sum.Sum(nil)) != pointer.ID {
		return errors.New("the server sent another file")
	}
	return os.Rename(file.Name(), target)
}
