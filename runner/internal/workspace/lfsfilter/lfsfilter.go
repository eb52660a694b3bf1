// Package lfsfilter is a git filter that stands in for Git LFS, which few images have. It only swaps pointers for
// files that are at hand, and back. Any other content passes as it is, so an edited file keeps its bytes.
package lfsfilter

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

// Command is the hidden command of this program that calls Serve.
const Command = "lfs-filter"

// Filter serves one git command.
type Filter struct {
	// Objects is a repository's folder of LFS files.
	Objects string
	// Known, if set, is a file that Remember has written. Those files lead to their pointers even if Objects has lost them.
	Known string
}

// Remember lists the files that objects has now.
func Remember(objects, known string) error {
	paths, _ := filepath.Glob(filepath.Join(objects, "*", "*", "*")) // a name that is no pattern has no files
	var ids strings.Builder
	for _, path := range paths {
		ids.WriteString(filepath.Base(path) + "\n")
	}
	return os.WriteFile(known, []byte(ids.String()), 0o644)
}

// Serve speaks git's protocol for a long-running filter, until git hangs up.
func (f Filter) Serve(in io.Reader, out io.Writer) error {
	remembered, _ := os.ReadFile(f.Known) // without it, Objects decides
	known := map[string]bool{}
	for id := range strings.FieldsSeq(string(remembered)) {
		known[id] = true
	}
	buffered := bufio.NewWriter(out)
	git := conversation{pktline.NewScanner(bufio.NewReader(in)), pktline.NewEncoder(buffered), buffered}
	for _, greeting := range [][]string{{"git-filter-server\n", "version=2\n"}, {"capability=clean\n", "capability=smudge\n"}} {
		if err := errors.Join(git.read(io.Discard), git.say(greeting...)); err != nil {
			return err
		}
	}
	for {
		var request strings.Builder
		if err := git.read(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var err error
		if strings.HasPrefix(request.String(), "command=smudge\n") {
			err = f.smudge(git)
		} else {
			err = f.clean(git, known)
		}
		if err != nil {
			return err
		}
	}
}

func (f Filter) smudge(git conversation) error {
	var blob head
	if err := git.read(&blob); err != nil {
		return err
	}
	pointer, ok := gitcli.ParseLFSPointer(string(blob.kept))
	if !ok || !pointer.IsIn(f.Objects) {
		return git.decline()
	}
	file, err := os.Open(pointer.Path(f.Objects))
	if err != nil {
		return err
	}
	defer file.Close()
	return git.answer(file)
}

func (f Filter) clean(git conversation, known map[string]bool) error {
	var content head
	sum := sha256.New()
	if err := git.read(io.MultiWriter(sum, &content)); err != nil {
		return err
	}
	pointer := gitcli.LFSPointer{ID: fmt.Sprintf("%x", sum.Sum(nil)), Size: content.size}
	if pointer.Size == 0 || !known[pointer.ID] && !pointer.IsIn(f.Objects) {
		return git.decline()
	}
	return git.answer(strings.NewReader(pointer.String()))
}

// head counts what it is given, and keeps more of the start than a pointer has.
type head struct {
	kept []byte
	size int64
}

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), gitcli.MaxLFSPointerBytes-len(h.kept))]...)
	h.size += int64(len(p))
	return len(p), nil
}

// conversation is lists of packets, each ended by an empty one.
type conversation struct {
	in       *pktline.Scanner
	out      *pktline.Encoder
	buffered *bufio.Writer
}

func (c conversation) read(list io.Writer) error {
	for c.in.Scan() {
		if len(c.in.Bytes()) == 0 {
			return nil
		}
		if _, err := list.Write(c.in.Bytes()); err != nil {
			return err
		}
	}
	if err := c.in.Err(); err != nil {
		return err
	}
	return io.EOF
}

func (c conversation) say(list ...string) error {
	return errors.Join(c.out.EncodeString(list...), c.out.Flush(), c.buffered.Flush())
}

// decline makes git use the content as it is, without a word, since the filter is not a required one.
func (c conversation) decline() error { return c.say("status=error\n") }

func (c conversation) answer(content io.Reader) error {
	err := c.say("status=success\n")
	for packet := make([]byte, pktline.MaxPayloadSize); err == nil; {
		var n int
		n, err = content.Read(packet)
		if n > 0 {
			err = errors.Join(c.out.Encode(packet[:n]), err)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return errors.Join(c.say(), c.say()) // the content ends, and the status stands
}
