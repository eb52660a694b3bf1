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
func (s *gitServer) hunks(commits, path string, context int) []hunk {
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
