package container

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const maxConfigBytes = 16 << 20

// A gitDir is where a checkout keeps its git data. The two folders differ in a linked worktree.
type gitDir struct{ own, common string }

// addGitDir adds only what git needs. The rest (config, hooks, logs, FETCH_HEAD) can contain tokens.
func (a archive) addGitDir(name string, dir gitDir) error {
	if info, err := os.Stat(filepath.Join(dir.common, "objects/info/alternates")); err == nil && info.Size() > 0 {
		return fmt.Errorf("%q borrows objects from another repository; use a clone made without --shared or --reference", dir.common)
	}
	fresh, err := freshConfig(filepath.Join(dir.common, "config"))
	if err != nil {
		return err
	}
	return cmp.Or(a.addDir(name), a.addBytes(name+"/config", fresh),
		a.addMatches(name, dir.own, "HEAD", "index", "sharedindex.*"),
		a.addMatches(name, dir.common, "objects", "refs", "reftable", "packed-refs", "shallow", "info/exclude", "lfs/objects"),
		a.addSubmodules(name+"/modules", filepath.Join(dir.own, "modules")))
}

func (a archive) addMatches(name, dir string, patterns ...string) error {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // only a malformed pattern fails
		for _, match := range matches {
			if err := a.addTree(path.Join(name, match), filepath.Join(dir, match)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addSubmodules searches dir for git folders, which lie at any depth because a submodule's name can have slashes.
func (a archive) addSubmodules(name, dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "HEAD" && !e.IsDir() }) {
		return a.addGitDir(name, gitDir{dir, dir})
	}
	for _, entry := range entries {
		if entry.IsDir() {
			if err := a.addSubmodules(path.Join(name, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// freshConfig keeps of the old config only the origin's address and the formats without which git cannot read its data.
func freshConfig(file string) ([]byte, error) {
	text, whole, err := files.Head(file, maxConfigBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil && !whole {
		return nil, fmt.Errorf("%q is over %d MiB; remove the settings that are not needed", file, maxConfigBytes>>20)
	}
	old := config.New()
	// This parser is stricter than git's. What it cannot read we do without.
	_ = config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).Decode(old)

	fresh := config.New()
	core := fresh.Section("core").SetOption("repositoryformatversion", "0").SetOption("bare", "false")
	for _, format := range []struct{ key, value string }{{"objectformat", "sha256"}, {"refstorage", "reftable"}} {
		if old.Section("extensions").Option(format.key) == format.value {
			core.SetOption("repositoryformatversion", "1")
			fresh.Section("extensions").SetOption(format.key, format.value)
		}
	}
	if origin := withoutCredentials(old.Section("remote").Subsection("origin").Option("url")); origin != "" {
		fresh.Section("remote").Subsection("origin").SetOption("url", origin)
	}
	var out bytes.Buffer
	err = config.NewEncoder(&out).Encode(fresh)
	return out.Bytes(), err
}

// withoutCredentials returns "" for a local path, and for any address that it does not understand.
func withoutCredentials(remote string) string {
	if rest, scpLike := strings.CutPrefix(remote, "git@"); scpLike {
		remote = "ssh://" + strings.Replace(rest, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	// An @ past the host betrays a password with an unescaped slash, ? or # in it.
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
