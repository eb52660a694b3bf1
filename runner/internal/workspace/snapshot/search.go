package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxListed      = 300
	maxListedBytes = 32 << 10
	searchTime     = time.Minute
	maxGlobBytes   = 4096
	// maxGlobChoices bounds what braces multiply to, since each choice is tried on each path.
	maxGlobChoices = 1000
)

// Search finds files and text for the agent.
type Search struct{ *view }

func (s *Search) searcher() git {
	g := s.shadow.with("LC_ALL=C.UTF-8")
	g.limit = searchTime
	return g
}

// Grep searches the text files that git does not ignore, in a folder or glob if one is given. It leaves out
// the files that match hidden.
func (s *Search) Grep(pattern, within string, hidden ...string) (string, error) {
	args := []string{"grep", "--untracked", "--no-color", "-nIP", "-e", pattern, "--"}
	if within != "" {
		args = append(args, strings.ReplaceAll(within, "**/", "*"))
	}
	var output process.Output
	var out io.Writer = &output
	if len(hidden) > 0 {
		args, out = slices.Insert(args, 1, "-z", "--no-column"), &hider{out: out, hidden: hidden}
	}
	_, err := s.searcher().stream(nil, out, args...)
	if gitcli.FoundNothing(err) || err == nil && output.String() == "" {
		return "[no match]", nil
	}
	return output.String(), err
}

// Marked returns the base's files that have conflict markers. A large one has no Data.
func (r *Repo) Marked() ([]changeset.Entry, error) {
	output, err := r.shadow.run("grep", "--no-color", "-lzE", "-e", "^<{7} ", r.origin.Base, "--")
	if gitcli.FoundNothing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found := setOf(splitNUL(output))
	return r.fromBase(func(i item) bool { return found[r.origin.Base+":"+i.path] })
}

// Glob lists the files that git does not ignore. A pattern with no slash matches names in any folder,
// and a folder's name matches all that is in it.
func (s *Search) Glob(pattern string, hidden ...string) (string, error) {
	if len(pattern) > maxGlobBytes || tooManyChoices(pattern) {
		return "", fmt.Errorf("the pattern has over %d bytes, or its braces give over %d choices; simplify it", maxGlobBytes, maxGlobChoices)
	}
	pattern = filepath.Clean(strings.TrimPrefix(pattern, s.Dir+"/"))
	literal := pattern // names such as app/[id] look like patterns
	if !doublestar.ValidatePattern(pattern) {
		return "", errors.New("the pattern is not a valid glob")
	}
	if pattern == "." || pattern == s.Dir {
		pattern = "**"
	} else if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	output, err := s.searcher().run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	paths := slices.DeleteFunc(splitNUL(output), func(path string) bool {
		if !strings.HasPrefix(path+"/", literal+"/") && !doublestar.MatchUnvalidated(pattern+"/**", path) && !doublestar.MatchUnvalidated(pattern, path) {
			return true
		}
		_, err := os.Lstat(s.work.at(path))
		return err != nil || Globs(hidden).Match(path)
	})
	slices.Sort(paths)
	if len(paths) == 0 {
		return "[no match]", nil
	}
	size := 0
	for i, path := range paths {
		size += len(path)
		if i == maxListed || size > maxListedBytes {
			paths = append(paths[:i], fmt.Sprintf("[and %d more; narrow the pattern]", len(paths)-i))
			break
		}
	}
	return text.Printable(strings.Join(paths, "\n")), nil
}

// tooManyChoices counts nested braces as if they stood side by side, which is never too few.
func tooManyChoices(pattern string) bool {
	choices := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		choices *= 1 + strings.Count(group, ",")
		if choices > maxGlobChoices {
			return true
		}
	}
	return false
}

// hider passes on what `git grep -nz` prints, in its usual form, but for the lines of hidden files.
type hider struct {
	out    io.Writer
	hidden Globs
	// head is the record's path and line number so far, each of which ends in a NUL.
	head           []byte
	fields         int
	dropsThisMatch bool
}

func (h *hider) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		const ends = "\x00\x00\n" // of the path, the line number and the line
		piece, ended := rest, false
		if i := bytes.IndexByte(rest, ends[h.fields]); i >= 0 {
			piece, ended = rest[:i+1], true
		}
		rest = rest[len(piece):]
		if h.fields < 2 {
			h.head = append(h.head, piece...)
			if !ended || h.fields == 0 {
				piece = nil
			} else {
				h.dropsThisMatch = h.hidden.Match(string(h.head[:bytes.IndexByte(h.head, 0)]))
				piece, h.head = bytes.ReplaceAll(h.head, []byte{0}, []byte(":")), h.head[:0]
			}
		}
		if ended {
			h.fields = (h.fields + 1) % 3
		}
		if !h.dropsThisMatch {
			if _, err := h.out.Write(piece); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
