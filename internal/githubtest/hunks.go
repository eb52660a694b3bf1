package githubtest

import (
	"fmt"
	"strings"
)

// hunk is one part of a file's diff.
type hunk struct {
	oldStart, oldCount, newStart, newCount int
	lines                                  []string // the first is the header
}

// hunks returns one file's diff over a range of commit hashes, such as A...B.
func (s *Server) hunks(commits, path string, context int) []hunk {
	key := fmt.Sprint(context, " ", commits, " ", path)
	if found, known := s.diffs[key]; known {
		return found
	}
	diff, _ := s.git(nil, "diff", fmt.Sprint("-U", context), commits, "--", path) // empty without common history
	var hunks []hunk
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "@@ ") {
			h, sides := hunk{oldCount: 1, newCount: 1}, strings.Fields(line)
			// A count of one is left out.
			_, _ = fmt.Sscanf(sides[1], "-%d,%d", &h.oldStart, &h.oldCount)
			_, _ = fmt.Sscanf(sides[2], "+%d,%d", &h.newStart, &h.newCount)
			hunks = append(hunks, h)
		}
		if last := len(hunks) - 1; last >= 0 {
			hunks[last].lines = append(hunks[last].lines, strings.TrimSuffix(line, "\n"))
		}
	}
	s.diffs[key] = hunks
	return hunks
}

// hunkUpTo is what GitHub shows above a comment on this line of the new file, or on the whole file if line is 0.
func (s *Server) hunkUpTo(pull *topic, path string, line int) (string, error) {
	for _, h := range s.hunks(pull.baseSHA+"..."+pull.headSHA, path, 3) {
		if line == 0 {
			return "", nil
		}
		at := h.newStart - 1
		for i, text := range h.lines {
			if strings.HasPrefix(text, "+") || strings.HasPrefix(text, " ") {
				if at++; at == line {
					return strings.Join(h.lines[:i+1], "\n"), nil
				}
			}
		}
	}
	return "", fmt.Errorf("%s:%d is not part of the diff of pull request %d", path, line, pull.Number)
}

// currentLine follows a thread's line through the commits since. It is outdated once that line has changed.
func (s *Server) currentLine(t *thread) (line int, outdated bool) {
	if t.commit == t.pull.headSHA || t.line == 0 {
		return t.line, false
	}
	line = t.line
	for _, h := range s.hunks(t.commit+".."+t.pull.headSHA, t.path, 0) {
		switch {
		case h.oldStart <= t.line && t.line < h.oldStart+h.oldCount:
			return 0, true
		case h.oldStart < t.line:
			line += h.newCount - h.oldCount
		}
	}
	return line, false
}
