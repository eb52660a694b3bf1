package container

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// An archive is a tar stream to be unpacked at the container's root. All its entries belong to root.
type archive struct{ tar *tar.Writer }

func writeArchive(w io.Writer, worker, source string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	repository, err := findGitDir(source)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 256<<10)
	a := archive{tar.NewWriter(buffered)}
	if err := a.addDir(path.Dir(WorkerPath)[1:]); err != nil {
		return err
	}
	if err := a.addFile(WorkerPath[1:], worker); err != nil {
		return err
	}
	if err := a.addTree(Workspace[1:], source); err != nil {
		return err
	}
	if err := a.addGitDir(Workspace[1:]+"/.git", repository); err != nil {
		return err
	}
	if err := a.tar.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// addTree adds root and all that is under it, but for root's own .git. It follows no link, and leaves out sockets,
// pipes and devices.
func (a archive) addTree(name, root string) error {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		name := path.Join(name, relative)
		switch {
		case relative == ".git" && entry.IsDir():
			return fs.SkipDir
		case relative == ".git":
			return nil
		case entry.IsDir() && entry.Name() == ".git":
			if err := a.addGitDir(name, gitDir{file, file}); err != nil {
				return err
			}
			return fs.SkipDir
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
