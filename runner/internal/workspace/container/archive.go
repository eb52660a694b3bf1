package container

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

// An archive is a tar stream to be unpacked at the container's root. All its entries belong to root.
// One that has failed is thrown away, so only its first error counts.
type archive struct{ tar *tar.Writer }

func writeArchive(w io.Writer, worker, source string) error {
	return write(w, func(a archive) error {
		return cmp.Or(a.addDir(path.Dir(WorkerPath)[1:]), a.addFile(WorkerPath[1:], worker), a.addSource(Workspace[1:], source))
	})
}

// WriteSource writes what a container gets of a repository, as a tar stream of that folder.
func WriteSource(w io.Writer, source string) error {
	return write(w, func(a archive) error { return a.addSource(".", source) })
}

func write(w io.Writer, fill func(archive) error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	a := archive{tar.NewWriter(buffered)}
	if err := fill(a); err != nil {
		return err
	}
	return cmp.Or(a.tar.Close(), buffered.Flush())
}

func (a archive) addSource(name, source string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	own, err := filepath.EvalSymlinks(gitcli.Dir(source))
	if err != nil {
		return fmt.Errorf("it must be the top folder of a git checkout: %w", err)
	}
	if err := a.addTree(name, source); err != nil {
		return err
	}
	return a.addGitDir(name+"/.git", gitDir{own, gitcli.CommonDir(own)})
}

// addTree adds root and all that is under it, but for root's own .git. It follows no link, and leaves out sockets,
// pipes and devices.
func (a archive) addTree(name, root string) error {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, _ := filepath.Rel(root, file) // it lies under root
		name := path.Join(name, relative)
		switch {
		case relative == ".git" && entry.IsDir():
			return fs.SkipDir
		case relative == ".git":
			return nil
		case entry.IsDir() && entry.Name() == ".git":
			return cmp.Or(a.addGitDir(name, gitDir{file, file}), fs.SkipDir)
		case entry.IsDir():
			return a.addDir(name)
		case entry.Type() == fs.ModeSymlink:
			return a.addLink(name, file)
		case entry.Type().IsRegular():
			return a.addFile(name, file)
		}
		return nil
	})
}

func (a archive) addDir(name string) error {
	return a.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, ModTime: now()})
}

func (a archive) addLink(name, file string) error {
	target, err := os.Readlink(file)
	if err != nil {
		return err
	}
	return a.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777, ModTime: now()})
}

func (a archive) addFile(name, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	header := tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Second)}
	if err := a.tar.WriteHeader(&header); err != nil {
		return err
	}
	_, err = io.CopyN(a.tar, f, info.Size())
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%q shrank while it was being read; try again", file)
	}
	return err
}

func (a archive) addBytes(name string, data []byte) error {
	if err := a.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o644, ModTime: now()}); err != nil {
		return err
	}
	_, err := a.tar.Write(data)
	return err
}

// now is truncated because tar would round it, perhaps into the future, which upsets make.
func now() time.Time { return time.Now().Truncate(time.Second) }
