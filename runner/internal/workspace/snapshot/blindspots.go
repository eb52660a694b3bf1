package snapshot

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// unhide clears the marks by which a person told git not to look at a file. A sparse checkout's absent files keep theirs.
func (r *Repo) unhide() error {
	if r.nothingHidden {
		return nil
	}
	output, err := r.shadow.run("ls-files", "-v", "--stage", "-z")
	if err != nil {
		return err
	}
	var hidden []string
	sparse := false
	r.noSubmodules = true
	for _, record := range splitNUL(output) {
		_, path, _ := strings.Cut(record, "\t")
		if strings.HasPrefix(record[2:], gitlinkMode) {
			r.noSubmodules = false
		}
		if tag := record[0]; tag == 'h' {
			hidden = append(hidden, path)
		} else if tag == 'S' || tag == 's' {
			if _, err := os.Lstat(filepath.Join(r.Dir, path)); err == nil {
				hidden = append(hidden, path)
			} else {
				sparse = true
			}
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err == nil && len(hidden) > 0 {
			_, err = r.shadow.feed(joinNUL(hidden), "update-index", flag, "-z", "--stdin")
		}
	}
	r.nothingHidden = err == nil && !sparse
	return err
}

// unreadableSubmodules lists those that have files but no working repository. Git passes over them, or fails.
func (r *Repo) unreadableSubmodules() (paths []string) {
	if r.noSubmodules {
		return nil
	}
	for _, path := range r.submodulesOf(cmp.Or(r.origin.Start, r.origin.Head, emptyTree)) {
		dir := filepath.Join(r.Dir, path)
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		if content, _ := os.ReadDir(dir); len(content) > 0 {
			if _, err := repoAt(dir).run("rev-parse", "--git-dir"); err != nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (r *Repo) submodulesOf(commit string) []string {
	paths, known := r.submodules[commit]
	if known {
		return paths
	}
	if _, err := r.shadow.run("cat-file", "-e", commit+":.gitmodules"); err == nil {
		items, _ := r.shadow.list(commit) // the scan that follows reports a broken shadow
		for _, entry := range items {
			if entry.mode == gitlinkMode {
				paths = append(paths, entry.path)
			}
		}
	}
	r.submodules[commit] = paths
	return paths
}

// ignoredAtStart returns a test for files, such as a person's .env, that show only because an ignore rule is gone.
func (r *Repo) ignoredAtStart() func(string) bool {
	ignored := setOf(r.origin.Ignored)
	began, err := os.Stat(r.inShadow("origin.json"))
	return func(path string) bool {
		if err != nil || !covers(ignored, path) {
			return false
		}
		info, err := os.Lstat(filepath.Join(r.Dir, path))
		return err == nil && info.ModTime().Before(began.ModTime()) && info.Size() <= maxStoredBytes
	}
}
