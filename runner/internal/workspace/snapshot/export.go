package snapshot

import (
	"os"
	"path/filepath"
	"strings"
)

// Export makes dest a repository of the base commit alone, with the submodules that the workspace has.
// Opening it as a disposable place checks the files out.
func (r *Repo) Export(dest string) error {
	gitDir, config := filepath.Join(dest, ".git"), ""
	// Git LFS uses the workspace's objects, as the copy has no remote to fetch them from.
	if info, err := os.Readlink(r.inShadow("info")); err == nil {
		config = "[lfs]\n\tstorage = " + quote(filepath.Join(filepath.Dir(info), "lfs")) + "\n"
	}
	if err := initRepo(gitDir, r.origin.Base, config); err != nil {
		return err
	}
	if err := exportCommit(r.shadow, r.origin.Base, gitDir); err != nil {
		return err
	}
	return exportSubmodules(r.shadow, r.origin.Base, dest)
}

// exportCommit copies a commit and its tree, without history, into gitDir.
func exportCommit(from git, commit, gitDir string) error {
	objects, err := from.run("rev-list", "--objects", "--no-walk", "--no-object-names", commit)
	if err != nil {
		return err
	}
	if err := exportObjects(from, objects+"\n", gitDir, commit); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "shallow"), []byte(commit+"\n"), 0o644)
}

// exportObjects copies objects, named one on a line, into a new pack of gitDir's.
func exportObjects(from git, objects, gitDir, packName string, options ...string) error {
	if objects == "" {
		return nil
	}
	// Asked to name the files itself, git would write them at home and move them, which fails across disks.
	pack, err := os.Create(filepath.Join(gitDir, "objects", "pack", "pack-"+packName+".pack"))
	if err != nil {
		return err
	}
	defer pack.Close()
	args := append([]string{"pack-objects", "-q", "--window=0", "--stdout"}, options...)
	if _, err := from.stream(strings.NewReader(objects), pack, args...); err != nil {
		return err
	}
	_, err = from.run("index-pack", pack.Name())
	return err
}

func exportSubmodules(from git, commit, dest string) error {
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
			continue
		}
		// A container does not have the person's setting, and would take every file for an edited one.
		if _, err := source.run("clone", "-q", "--no-checkout", "-c", "core.autocrlf=false", "--", source.dir, target); err != nil {
			return err
		}
		if err := moveSubmodule(target, entry.object); err != nil {
			return err
		}
		if err := exportSubmodules(source, entry.object, target); err != nil {
			return err
		}
	}
	return nil
}
