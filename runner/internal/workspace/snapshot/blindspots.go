package snapshot

import (
	"cmp"
	"os"
	"strings"
)

// unhide clears the marks by which a person told git not to look at a file. A sparse checkout's absent files keep theirs.
func (sc *scanner) unhide() error {
	if sc.nothingHidden {
		return nil
	}
	output, err := sc.shadow.run("ls-files", "-v", "--stage", "-z")
	if err != nil {
		return err
	}
	var hidden []string
	sparse := false
	sc.noSubmodules = true
	for _, record := range splitNUL(output) {
		_, path, _ := strings.Cut(record, "\t")
		if strings.HasPrefix(record[2:], gitlinkMode) {
			sc.noSubmodules = false
		}
		if tag := record[0]; tag == 'h' {
			hidden = append(hidden, path)
		} else if tag == 'S' || tag == 's' {
			if _, err := os.Lstat(sc.work.at(path)); err == nil {
				hidden = append(hidden, path)
			} else {
				sparse = true
			}
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err == nil && len(hidden) > 0 {
			_, err = sc.shadow.feed(joinNUL(hidden), "update-index", flag, "-z", "--stdin")
		}
	}
	sc.nothingHidden = err == nil && !sparse
	return err
}

// unreadableSubmodules lists those that have files but no working repository. Git passes over them, or fails.
func (sc *scanner) unreadableSubmodules() (paths []string) {
	if sc.noSubmodules {
		return nil
	}
	for _, path := range sc.submodulesOf(cmp.Or(sc.origin.Start, sc.origin.Head, emptyTree)) {
		dir := sc.work.at(path)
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

func (sc *scanner) submodulesOf(commit string) []string {
	paths, known := sc.submodules[commit]
	if known {
		return paths
	}
	if _, err := sc.shadow.run("cat-file", "-e", commit+":.gitmodules"); err == nil {
		items, _ := sc.shadow.list(commit) // the scan that follows reports a broken shadow
		for _, entry := range items {
			if entry.mode == gitlinkMode {
				paths = append(paths, entry.path)
			}
		}
	}
	sc.submodules[commit] = paths
	return paths
}

// ignoredAtStart returns a test for files, such as a person's .env, that show only because an ignore rule is gone.
func (sc *scanner) ignoredAtStart() func(string) bool {
	ignored := setOf(sc.origin.Ignored)
	began, err := os.Stat(sc.inShadow("origin.json"))
	return func(path string) bool {
		if err != nil || !covers(ignored, path) {
			return false
		}
		info, err := os.Lstat(sc.work.at(path))
		return err == nil && info.ModTime().Before(began.ModTime()) && info.Size() <= maxStoredBytes
	}
}
