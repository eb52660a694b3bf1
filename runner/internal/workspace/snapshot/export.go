package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

const maxExportNotes = 10

// Copy says where a repository of the base commit goes, and what it needs besides. It always gets the submodules
// that the workspace has: Submodules means that the others are missed.
type Copy struct {
	Dir        string `json:"dir"`
	History    bool   `json:"history,omitempty"`
	Submodules bool   `json:"submodules,omitempty"`
	LFS        bool   `json:"lfs,omitempty"`
	// Excludes adds the rules for ignoring files that only this machine has.
	Excludes bool `json:"excludes,omitempty"`
}

// exporter makes one Copy.
type exporter struct {
	Copy
	notes []string
}

func (e *exporter) note(format string, args ...any) {
	if len(e.notes) < maxExportNotes {
		e.notes = append(e.notes, fmt.Sprintf(format, args...))
	}
}

// inside is a folder's path from the copy's root.
func (e *exporter) inside(dir string) string {
	inner, _ := filepath.Rel(e.Dir, dir) // it lies there
	return inner
}

// Export makes the copy. Opening it as a disposable place checks the files out. The notes name what the workspace
// could not give it, with the fix.
func (r *Repo) Export(wanted Copy) (notes []string, _ error) {
	e := &exporter{Copy: wanted}
	err := e.export(r)
	return e.notes, err
}

func (e *exporter) export(r *Repo) error {
	gitDir, config := filepath.Join(e.Dir, ".git"), ""
	// Git LFS uses the workspace's objects, as the copy has no remote to fetch them from.
	if info, err := os.Readlink(r.inShadow("info")); err == nil {
		config = "[lfs]\n\tstorage = " + quote(filepath.Join(filepath.Dir(info), "lfs")) + "\n"
	}
	if err := initRepo(gitDir, r.origin.Base, config); err != nil {
		return err
	}
	excluded := make(chan error, 1)
	go func() { excluded <- e.exportExcludes(r.view, gitDir) }()
	if err := errors.Join(r.shadowStore().exportCommit(r.origin.Base, gitDir), <-excluded); err != nil {
		return err
	}
	if err := errors.Join(e.exportHistory(r, gitDir), e.exportLFS(r.shadow, r.origin.Base, e.Dir)); err != nil {
		return err
	}
	return e.exportSubmodules(r.shadow, r.origin.Base, e.Dir)
}

// store is a git, and the folder in which it has its objects.
type store struct {
	git
	objects string
}

func (r *Repo) ownStore() store    { return store{r.own, filepath.Join(r.commonDir, "objects")} }
func (r *Repo) shadowStore() store { return store{r.shadow, r.inShadow("objects")} }

// exportCommit copies a commit and its tree, without history, into gitDir.
func (s store) exportCommit(commit, gitDir string) error {
	if err := s.exportObjects("--shallow "+commit+"\n"+commit+"\n", gitDir, "--revs"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "shallow"), []byte(commit+"\n"), 0o644)
}

// copyCommit is exportCommit from a copy. Unless setup has added to that, it has this commit alone, in one pack.
func (s store) copyCommit(commit, gitDir string) error {
	shallow, _ := os.ReadFile(filepath.Join(s.objects, "../shallow")) // a full history has none
	stored, _ := fs.Glob(os.DirFS(s.objects), "*/*")                  // the pattern is valid
	if string(shallow) != commit+"\n" || len(stored) != 2 || path.Ext(stored[0]) != ".idx" || path.Ext(stored[1]) != ".pack" {
		return s.exportCommit(commit, gitDir)
	}
	if err := os.CopyFS(filepath.Join(gitDir, "objects/pack"), os.DirFS(filepath.Join(s.objects, "pack"))); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o644)
}

// exportObjects copies objects, named one on a line, into a new pack of gitDir's.
func (s store) exportObjects(objects, gitDir string, options ...string) error {
	if objects == "" {
		return nil
	}
	// Git writes a pack at home and then moves it, which fails across disks. So its home is the target.
	home := filepath.Join(gitDir, "objects")
	from := s.with("GIT_OBJECT_DIRECTORY="+home, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quote(s.objects)).
		setting("core.fsync=none", "pack.compression=1", "pack.writeReverseIndex=false", "pack.packSizeLimit=0")
	_, err := from.feed(objects, slices.Concat([]string{"pack-objects", "-q", "--window=0"}, options, []string{filepath.Join(home, "pack", "pack")})...)
	return err
}

func (e *exporter) exportSubmodules(from git, commit, dest string) error {
	if _, err := os.Stat(filepath.Join(from.dir, ".gitmodules")); err != nil {
		return nil
	}
	items, err := from.gitlinks(commit)
	if err != nil {
		return err
	}
	for _, entry := range items {
		source, target := repoAt(filepath.Join(from.dir, entry.path)), filepath.Join(dest, entry.path)
		if _, err := source.run("rev-parse", "--git-dir"); err != nil {
			if e.Submodules {
				e.note("The submodule %.200q is empty, as it is in this checkout. Run `git submodule update --init --recursive`.", e.inside(target))
			}
			continue
		}
		// A container does not have the person's setting, and would take every file for an edited one.
		if _, err := source.run("clone", "-q", "--no-checkout", "-c", "core.autocrlf=false", "--", source.dir, target); err != nil {
			return err
		}
		if err := moveSubmodule(target, entry.object); err != nil {
			return err
		}
		if err := e.exportLFS(source, entry.object, target); err != nil {
			return err
		}
		if err := e.exportSubmodules(source, entry.object, target); err != nil {
			return err
		}
	}
	return nil
}
