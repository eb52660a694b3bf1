package artifact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// download is the progress of one Download, kept between tries.
type download struct {
	*Client
	source  stored
	to      io.Writer
	limit   int64
	written int64
}

// Download writes the artifact's zip to w, and refuses one of more than limit
// bytes. After an error, what w has received must not be used.
func (c *Client) Download(ctx context.Context, a Artifact, w io.Writer, limit int64) error {
	if err := c.download(ctx, a.ID, w, limit); err != nil {
		return fmt.Errorf("download artifact %q: %w", a.Name, err)
	}
	return nil
}

func (c *Client) download(ctx context.Context, id int64, w io.Writer, limit int64) error {
	// The service finds an artifact by the job that made it, which only the listing tells.
	all, err := c.list(ctx, id)
	if err != nil {
		return err
	}
	index := slices.IndexFunc(all, func(s stored) bool { return s.ID == id })
	if index < 0 {
		return ErrNotServed
	}
	hash := sha256.New()
	d := &download{Client: c, source: all[index], to: io.MultiWriter(w, hash), limit: limit}
	if err := c.retry(ctx, func() error { return d.try(ctx) }); err != nil {
		if d.written > 0 && errors.Is(err, ErrNotServed) {
			return errors.New("it went missing halfway") // w is spoilt for any other source
		}
		return err
	}
	if want := d.source.Digest; want != "" && want != fmt.Sprintf("sha256:%x", hash.Sum(nil)) {
		return errors.New("its bytes do not match the hash that was recorded at upload")
	}
	return nil
}

func (d *download) try(ctx context.Context) error {
	var reply struct {
		URL      string `json:"signed_url"`
		CamelURL string `json:"signedUrl"`
	}
	if err := d.call(ctx, "GetSignedArtifactURL", request{jobIDs: d.source.jobIDs, Name: d.source.Name}, &reply); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, blobTimeout)
	defer cancel()
	req, err := blobRequest(ctx, http.MethodGet, cmp.Or(reply.URL, reply.CamelURL), nil)
	if err != nil {
		return err
	}
	resp, err := send("storage", req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	tooLarge := fmt.Errorf("it is larger than the limit of %d bytes", d.limit)
	if resp.ContentLength > d.limit {
		return tooLarge
	}
	// What an earlier try has written is skipped, since act serves no ranges.
	body := faultReader{resp.Body}
	if _, err := io.CopyN(io.Discard, body, d.written); err != nil {
		return err
	}
	n, err := io.Copy(d.to, io.LimitReader(body, d.limit-d.written))
	d.written += n
	if err != nil {
		return err
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(body, 1))
	if extra > 0 {
		return tooLarge
	}
	return err
}

// faultReader tells a broken connection, which may pass, from a writer's error.
type faultReader struct{ io.Reader }

func (r faultReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = &fault{step: "storage", detail: err.Error()}
	}
	return n, err
}
