package snapshot

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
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
	pack, out := io.Pipe()
	defer pack.Close()
	go func() {
		digest := sha1.New()
		_, err := io.Copy(io.MultiWriter(out, digest), io.MultiReader(bytes.NewReader(header), io.MultiReader(p.entries...)))
		if err == nil {
			_, err = out.Write(digest.Sum(nil))
		}
		out.CloseWithError(err)
	}()
	_, err := sv.own.stream(pack, nil, "unpack-objects", "-q")
	// Git has then stored all that it could, and whole reports what is missing.
	if err != nil && strings.Contains(err.Error(), "unresolved deltas left") {
		return nil
	}
	return err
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
