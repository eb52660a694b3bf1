package tree

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

// Checkout is the working files in dir that git tracks or would add. An untracked .env file is left out,
// since a person's own passwords must not reach a config.
func Checkout(dir string) fs.FS {
	return files{&entry{name: ".", mode: fs.ModeDir, list: sync.OnceValues(func() ([]*entry, error) {
		git := gitcli.Git{Dir: dir, Options: []string{"-c", "core.fsmonitor=false"}}
		listing, err := git.Output(context.Background(), nil, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
		var paths []string
		for line := range strings.SplitSeq(listing, "\x00") {
			status, name, _ := strings.Cut(line, " ")
			if name != "" && (status != "?" || !strings.Contains(path.Base(name), ".env")) {
				paths = append(paths, name)
			}
		}
		return folder(dir, paths), err
	})}}
}

// folder makes the entries of dir from the paths under it.
func folder(dir string, paths []string) (entries []*entry) {
	under := map[string][]string{}
	for _, name := range paths {
		first, rest, _ := strings.Cut(name, "/")
		under[first] = append(under[first], rest)
	}
	for name, inner := range under {
		if name == "" {
			continue // a submodule, whose files are not listed
		}
		full := filepath.Join(dir, name)
		info, err := os.Lstat(full)
		if err != nil {
			continue // deleted, though still in the index
		}
		e := &entry{name: name, mode: info.Mode(), size: info.Size}
		switch info.Mode().Type() {
		case fs.ModeDir:
			e.list = sync.OnceValues(func() ([]*entry, error) { return folder(full, inner), nil })
		case fs.ModeSymlink:
			e.open = func() (io.ReadCloser, error) {
				target, err := os.Readlink(full)
				return io.NopCloser(strings.NewReader(target)), err
			}
		case 0:
			e.open = func() (io.ReadCloser, error) { return os.Open(full) }
		default:
			continue // reading a pipe would never end
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, byName)
	return entries
}
