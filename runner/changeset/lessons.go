package changeset

import (
	"bytes"
	"slices"
	"strings"
)

// LessonsPath is the repository's file of lessons, to which a change may only add lines.
const LessonsPath = ".surehand/lessons.jsonl"

// checkLessons lets lines move and conflict markers go, as both happen in a merge and neither changes what the file means.
func checkLessons(old, e Entry) *rule {
	parts := components(e.Path)
	if len(parts) != 2 || plainName(parts[0])+"/"+plainName(parts[1]) != LessonsPath {
		return nil
	}
	if e.Path != LessonsPath && e.Mode != Deleted {
		return &rule{"on some systems this file would replace " + LessonsPath, "append to that file instead"}
	}
	kept := map[string]bool{"": true}
	if e.Mode.isFile() {
		for line := range bytes.Lines(e.Data) {
			kept[bare(line)] = true
		}
	}
	for line := range bytes.Lines(old.Data) {
		sign, _, _ := strings.Cut(bare(line), " ")
		if !kept[bare(line)] && !slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, sign) {
			return &rule{"the lessons file only grows, and this rewrites or deletes a line of it",
				"put its lines back; `surehand lessons evict` retires a lesson by adding one"}
		}
	}
	return nil
}

func bare(line []byte) string { return string(bytes.Trim(line, "\ufeff \t\r\n")) }
