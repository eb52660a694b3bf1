package snapshot

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxExportNotes = 10

// Copy says where a repository of the base commit goes, and what it needs besides. It always gets the submodules
// that the workspace has: Submodules means that the others are missed.
type Copy struct {
	Dir        string `json:"dir"`
	History    bool   `json:"history,omitempty"`
	Submodules bool   `json:"submodules,omitempty"`
	LFS        bool   `json:"lfs,omitempty"`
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
	path, _ := filepath.Rel(e.Dir, dir) // it lies there
	return path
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
	if err := exportCommit(r.shadow, r.origin.Base, gitDir); err != nil {
		return err
	}
	if err := errors.Join(e.exportHistory(r, gitDir), e.exportLFS(r.shadow, r.origin.Base, e.Dir)); err != nil {
		return err
	}
	if err := namePacks(gitDir); err != nil {
		return err
	}
	return e.exportSubmodules(r.shadow, r.origin.Base, e.Dir)
}

// namePacks gives each pack its usual name, the checksum that ends it. Git takes any, but go-git, which reads a copy's Dockerfile, does not.
func namePacks(gitDir string) error {
	dir := filepath.Join(gitDir, "objects", "pack")
	packs, _ := fs.Glob(os.DirFS(dir), "*.pack") // only a malformed pattern fails
	for _, pack := range packs {
		old := filepath.Join(dir, strings.TrimSuffix(pack, ".pack"))
		sum, err := checksumOf(old + ".pack")
		if err != nil {
			return err
		}
		name := filepath.Join(dir, fmt.Sprintf("pack-%x", sum))
		os.Remove(old + ".rev") // only some versions write it, and none needs it
		if err := errors.Join(os.Rename(old+".pack", name+".pack"), os.Rename(old+".idx", name+".idx")); err != nil {
			return err
		}
	}
	return nil
}

func checksumOf(pack string) (sum [sha1.Size]byte, _ error) {
	file, err := os.Open(pack)
	if err != nil {
		return sum, err
	}
	defer file.Close()
	if _, err := file.Seek(-sha1.Size, io.SeekEnd); err != nil {
		return sum, err
	}
	_, err = io.ReadFull(file, sum[:])
	return sum, err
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
