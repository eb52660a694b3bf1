package changeset

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/result"
)

const (
	maxFilterRules = 2000
	// maxAttributeLine is the length from which git ignores a line.
	maxAttributeLine = 2048
)

// checkLFS refuses files whose bytes belong in Git LFS, where publishing cannot put them.
func checkLFS(entries []Entry, base, final tree) (refused []result.Refusal) {
	was, _ := readFilters(base)
	now, count := readFilters(final)
	if count > maxFilterRules {
		return []result.Refusal{refusal(".gitattributes",
			fmt.Sprintf("%d lines set a filter, and the limit is %d", count, maxFilterRules), "merge them into fewer patterns")}
	}
	for _, e := range entries {
		if e.Mode.isFile() && (was.sendToLFS(e.Path) || now.sendToLFS(e.Path)) {
			refused = append(refused, refusal(e.Path, ".gitattributes sends this file to Git LFS, and Surehand cannot upload LFS objects",
				"undo this part of the change; a person can commit the file with git lfs"))
		}
	}
	return refused
}

// SentToLFS reads a tree's .gitattributes files, and returns a test of whether they send a path to Git LFS.
func SentToLFS(attributes []Entry) func(path string) bool {
	f, _ := readFilters(tree{}.with(attributes))
	return f.sendToLFS
}

// filters has, by folder, the lines of .gitattributes that set or unset the filter.
type filters map[string][]filterRule

type filterRule struct {
	glob string
	// anywhere means that the glob is for a file's name, at any depth.
	anywhere bool
	lfs      bool
}

func readFilters(t tree) (f filters, count int) {
	macros := map[string]bool{}
	for pattern, attributes := range attributeLines(t[".gitattributes"].Data) {
		if name, isMacro := strings.CutPrefix(pattern, "[attr]"); isMacro {
			if lfs, set := filterOf(attributes, macros); set {
				macros[name] = lfs
			}
		}
	}
	f = filters{}
	toGlob := strings.NewReplacer("[[:space:]]", "[ \t]", "[:digit:]", "0-9", "[:alpha:]", "a-zA-Z", `\{`, `\{`, "{", `\{`)
	for name, e := range t {
		if !isAttributes(name, e.Mode) {
			continue
		}
		folder, _ := path.Split(name)
		for pattern, attributes := range attributeLines(e.Data) {
			lfs, set := filterOf(attributes, macros)
			if !set || strings.HasPrefix(pattern, "[attr]") {
				continue
			}
			count++
			if count <= maxFilterRules {
				glob := toGlob.Replace(strings.TrimPrefix(pattern, "/"))
				f[folder] = append(f[folder], filterRule{glob, !strings.Contains(pattern, "/"), lfs})
			}
		}
	}
	return f, count
}

// attributeLines yields each pattern with its attributes.
func attributeLines(data []byte) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' || line[0] == '!' || len(line) >= maxAttributeLine {
				continue
			}
			fields := strings.Fields(line)
			pattern, attributes := fields[0], fields[1:]
			if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
				pattern, _ = strconv.Unquote(quoted)
				attributes = strings.Fields(line[len(quoted):])
			}
			if !yield(pattern, attributes) {
				return
			}
		}
	}
}

func filterOf(attributes []string, macros map[string]bool) (lfs, set bool) {
	for _, attribute := range slices.Backward(attributes) {
		if lfs, set := macros[attribute]; set {
			return lfs, true
		}
		if name, _, _ := strings.Cut(strings.TrimLeft(attribute, "-!"), "="); name == "filter" {
			return attribute == "filter=lfs", true
		}
	}
	return false, false
}

// sendToLFS asks the nearest folder first, and its last line first, as git does.
func (f filters) sendToLFS(name string) bool {
	for i := len(name) - 1; i >= 0; i-- {
		if i > 0 && name[i-1] != '/' {
			continue
		}
		for _, r := range slices.Backward(f[name[:i]]) {
			subject := name[i:]
			if r.anywhere {
				subject = path.Base(name)
			}
			if doublestar.MatchUnvalidated(r.glob, subject) {
				return r.lfs
			}
		}
	}
	return false
}
