package snapshot

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxTextBytes bounds the records that are kept in memory. The longest is a list of maxLeftOut paths.
const maxTextBytes = 1 << 20

// replay adds saves up to their last overlay, without touching the workspace.
type replay struct {
	point
	base string
	// spool has the bytes of files and packs, and pieces says where each file's are.
	spool         *os.File
	spooled       int64
	pieces        map[string][]io.Reader
	packs         packs
	unkept, stale string
	buffer        []byte
}

// WriteSaves writes the files named by saves in the form that Restore reads: each after its length.
func WriteSaves(out io.Writer, saves []string) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	for _, path := range saves {
		if err := writeSized(buffered, path); err != nil {
			return err
		}
	}
	return cmp.Or(binary.Write(buffered, binary.BigEndian, int64(-1)), buffered.Flush())
}

func writeSized(out io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = binary.Write(out, binary.BigEndian, info.Size())
	}
	if err == nil {
		_, err = io.CopyN(out, file, info.Size())
	}
	return err
}

func (p *replay) readAll(saves io.Reader) error {
	saves, reader := bufio.NewReaderSize(saves, 64<<10), newSaveReader()
	for number := 1; ; number++ {
		var size int64
		err := binary.Read(saves, binary.BigEndian, &size)
		if err == nil && size < 0 {
			return nil
		}
		if err == nil {
			p.seal, err = reader.read(io.LimitReader(saves, min(size, MaxSaveBytes)), p.seal, p.take)
		}
		if err != nil {
			return fmt.Errorf("save %d cannot be restored, so the workspace was left as it is: %w", number, err)
		}
	}
}

func (p *replay) take(r record, content io.Reader) error {
	if r.kind == kindFile || r.kind == kindAppend || r.kind == kindPack {
		return p.takeBytes(r, content)
	}
	raw, err := io.ReadAll(io.LimitReader(content, maxTextBytes))
	if err != nil {
		return errDamaged
	}
	text, layers := string(raw), p.overlayOf(r.path)
	delete(p.pieces, r.path)
	switch {
	case r.kind == kindBase && text != p.base:
		return fmt.Errorf("it was made on the commit %.40q, and this workspace is at %q", text, p.base)
	case r.kind == kindBase:
	case r.kind == kindUnkept:
		p.unkept = text
	case r.kind == kindStale:
		p.stale = text
	case r.kind == kindForget:
		delete(layers, r.path)
	case r.path == "":
		return errDamaged
	case r.kind == kindStaged && strings.HasPrefix(r.path, stagedPrefix):
		layers[r.path] = stagedLayer(text)
	case r.kind == kindLink, r.kind == kindGone, r.kind == kindGitDir && r.path == gitFolder,
		r.kind == kindSubmodule && strings.Trim(text, "0123456789abcdef") == "":
		layers[r.path] = textLayer(r.kind, text)
	default:
		return errDamaged
	}
	return nil
}

func (p *replay) takeBytes(r record, content io.Reader) error {
	if _, err := io.CopyBuffer(io.NewOffsetWriter(p.spool, p.spooled), content, p.buffer); err != nil {
		return err
	}
	piece := io.NewSectionReader(p.spool, p.spooled, r.size)
	p.spooled += r.size
	switch {
	case r.kind == kindPack:
		return p.packs.add(piece)
	case r.path == "" || r.kind == kindAppend && p.pieces[r.path] == nil:
		return errDamaged
	case r.kind == kindFile:
		delete(p.pieces, r.path)
	}
	p.pieces[r.path] = append(p.pieces[r.path], piece)
	p.overlayOf(r.path)[r.path] = layer{state: state{kind: kindFile, mode: r.mode}}
	return nil
}

func (p *replay) overlayOf(path string) overlay {
	if inGitDir(path) {
		return p.git
	}
	return p.files
}
