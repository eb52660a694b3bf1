package snapshot

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"io"
	"strings"
)

const packSignature = "PACK\x00\x00\x00\x02"

// packs is the packs of all saves as one, so that one process takes them in. Their entries refer to each other by
// name or by distance, and so can be strung together.
type packs struct {
	objects uint32
	entries []io.Reader
}

func (p *packs) add(pack *io.SectionReader) error {
	var header [len(packSignature) + 4]byte
	size := pack.Size() - int64(len(header)) - sha1.Size
	if _, err := io.ReadFull(pack, header[:]); err != nil || size < 0 || string(header[:len(packSignature)]) != packSignature {
		return errDamaged
	}
	p.objects += binary.BigEndian.Uint32(header[len(packSignature):])
	p.entries = append(p.entries, io.NewSectionReader(pack, int64(len(header)), size))
	return nil
}

func (sv *Saves) unpack(p *packs) error {
	if p.objects == 0 {
		return nil
	}
	header := binary.BigEndian.AppendUint32([]byte(packSignature), p.objects)
	digest := sha1.New()
	body := io.TeeReader(io.MultiReader(bytes.NewReader(header), io.MultiReader(p.entries...)), digest)
	pack := io.MultiReader(bufio.NewReader(body), &checksum{digest: digest})
	_, err := sv.own.stream(pack, nil, "unpack-objects", "-q")
	// Git has then stored all that it could, and whole reports what is missing.
	if err != nil && strings.Contains(err.Error(), "unresolved deltas left") {
		return nil
	}
	return err
}

// checksum reads as the sum of what digest had seen by the first read.
type checksum struct {
	digest hash.Hash
	sum    io.Reader
}

func (c *checksum) Read(p []byte) (int, error) {
	if c.sum == nil {
		c.sum = bytes.NewReader(c.digest.Sum(nil))
	}
	return c.sum.Read(p)
}

// whole reports whether the repository has every object that its refs, logs and index lead to.
func (sv *Saves) whole() bool {
	args := []string{"rev-list", "--quiet", "--objects", "--all", "--reflog", "--indexed-objects"}
	if sv.origin.Head != "" {
		args = append(args, "^"+sv.origin.Head, "^"+sv.origin.Head+"^{tree}")
	}
	warnings, err := sv.own.stream(nil, nil, append(args, "--")...)
	return err == nil && !strings.Contains(warnings, "pruned commits")
}
