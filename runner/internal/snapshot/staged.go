package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/result"
)

// addStaged takes from the workspace's own index the three wishes that files cannot show: an ignored file added
// by force, a file untracked and then ignored, and a submodule's new commit. A broken index has no wishes.
func (r *Repo) addStaged(s *scan) {
	if r.origin.Head == "" {
		return
	}
	staged, _ := r.own.diff("diff-index", "--cached", r.origin.Head)
	junk := r.junkFinder()
	var untracked []string
	for _, entry := range staged {
		info, err := os.Lstat(filepath.Join(r.Dir, entry.path))
		switch {
		case err != nil:
		case entry.mode == gitlinkMode && info.IsDir():
			r.addSubmodule(s, entry)
		case entry.mode == noMode:
			untracked = append(untracked, entry.path)
		case entry.added && !info.IsDir() && s.ignores(entry.path) && junk(entry.path) == "":
			s.unleave(entry.path)
			r.keep(s, entry.path)
		}
	}
	if len(untracked) == 0 {
		return
	}
	ignored, _ := r.shadow.feed(joinNUL(untracked), "check-ignore", "--no-index", "-z", "--stdin") // fails when none is
	for _, path := range splitNUL(ignored) {
		s.clean = false
		s.set = append(s.set, item{mode: noMode, object: noObject, path: path})
		s.store = slices.DeleteFunc(s.store, func(stored string) bool { return stored == path })
	}
}

// addSubmodule passes over a repository that `git add -A` swept up, which nobody else could check out.
func (r *Repo) addSubmodule(s *scan, entry item) {
	if entry.added {
		modules, _, _ := files.Head(filepath.Join(r.Dir, ".gitmodules"), 1<<20)
		if !strings.Contains(string(modules), entry.path) {
			return
		}
		s.unleave(entry.path + "/")
	}
	s.clean = false
	s.set = append(s.set, entry)
}

func (s *scan) ignores(path string) bool {
	return slices.ContainsFunc(s.leftOut, func(entry result.LeftOut) bool {
		return entry.Why == whyIgnored && (entry.Path == path || strings.HasSuffix(entry.Path, "/") && strings.HasPrefix(path, entry.Path))
	})
}

func (s *scan) unleave(path string) {
	s.leftOut = slices.DeleteFunc(s.leftOut, func(entry result.LeftOut) bool { return entry.Path == path })
}
