package checkpoints

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"time"
)

type member struct {
	name  string
	write func(io.Writer) error
}

func (m manifest) member() member {
	return member{manifestFile, func(out io.Writer) error { return json.NewEncoder(out).Encode(m) }}
}

func blobOf(write func(io.Writer) error) (member, error) {
	sum := sha256.New()
	err := write(sum)
	return member{blobFolder + hex.EncodeToString(sum.Sum(nil)), write}, err
}

func copyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

// upload returns the zip's hash.
func (w *Writer) upload(ctx context.Context, retention time.Duration, name string, members []member) (string, error) {
	out := newSpool()
	defer out.close()
	archive, written := zip.NewWriter(out), map[string]bool{}
	for _, m := range members {
		if written[m.name] {
			continue
		}
		written[m.name] = true
		content, err := archive.Create(m.name)
		if err == nil {
			err = m.write(content)
		}
		if err != nil {
			return "", ExplainFullDisk(err)
		}
	}
	if err := archive.Close(); err != nil {
		return "", ExplainFullDisk(err)
	}
	return out.hash(), w.service.Upload(ctx, retention, name, out.content(), out.size)
}
