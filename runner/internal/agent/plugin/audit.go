// Package plugin says which parts of a Claude Code plugin Surehand could use. It only reads.
package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	manifestPath = ".claude-plugin/plugin.json"
	maxFiles     = 20_000
	maxJSONBytes = 1 << 20
)

// Part is one component, and the verdict on it.
type Part struct {
	Kind, Name, Reason string
	Admitted           bool
}

type audit struct {
	dir string
	// paths lists all that is no folder. Links are listed and never followed, so nothing outside dir is read.
	paths    []string
	regular  map[string]bool
	manifest map[string]json.RawMessage
	parts    []Part
}

// Audit looks both where the manifest points and in the usual places, even where Claude Code would load only one.
func Audit(dir string) ([]Part, error) {
	a := &audit{dir: dir, regular: map[string]bool{}}
	if err := fs.WalkDir(os.DirFS(dir), ".", a.visit); err != nil {
		return nil, fmt.Errorf("the plugin in %s cannot be read: %w", dir, err)
	}
	if err := a.readManifest(); err != nil {
		return nil, fmt.Errorf("%s cannot be audited: %w", manifestPath, err)
	}
	a.prompts()
	a.programs()
	if len(a.parts) == 0 && a.manifest == nil {
		return nil, fmt.Errorf("%s has no %s, and no agents, commands, skills or hooks: name one plugin's own folder", dir, manifestPath)
	}
	return a.parts, nil
}

func (a *audit) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") && name != ".":
		return fs.SkipDir
	case len(a.paths) == maxFiles:
		return fmt.Errorf("it has over %d files; name one plugin's own folder", maxFiles)
	case !entry.IsDir():
		a.paths, a.regular[name] = append(a.paths, name), entry.Type().IsRegular()
	}
	return nil
}

func (a *audit) readManifest() error {
	if slices.Contains(a.paths, path.Dir(manifestPath)) {
		return errNotRegular
	}
	if !slices.Contains(a.paths, manifestPath) {
		return nil
	}
	if err := a.readJSON(manifestPath, &a.manifest); err != nil {
		return err
	}
	var experimental map[string]json.RawMessage
	if json.Unmarshal(a.manifest["experimental"], &experimental) == nil {
		delete(a.manifest, "experimental")
		for key, value := range experimental {
			if a.manifest[key] != nil {
				key = "experimental." + key
			}
			a.manifest[key] = value
		}
	}
	return nil
}

var errNotRegular = errors.New("it is a link or a special file, which is not followed")

// read returns one byte more than limit of a file that is too long.
func (a *audit) read(name string, limit int64) ([]byte, error) {
	if !a.regular[name] {
		return nil, errNotRegular
	}
	data, _, err := files.Head(path.Join(a.dir, name), limit+1)
	return data, err
}

func (a *audit) readJSON(name string, into any) error {
	data, err := a.read(name, maxJSONBytes)
	if err != nil {
		return err
	}
	if len(data) > maxJSONBytes {
		return fmt.Errorf("it is over %d MiB", maxJSONBytes>>20)
	}
	if err := json.Unmarshal([]byte(files.Text(data)), into); err != nil {
		return fmt.Errorf("it is not the JSON that belongs there (%w)", err)
	}
	return nil
}

// locate returns the files at the usual place and where the manifest's key points, and what the key defines in place.
// The key holds a path, an object, or a list of either.
func (a *audit) locate(kind, key, usual string) (found []string, inline []json.RawMessage) {
	found = a.under(usual)
	var values []json.RawMessage
	if value := a.manifest[key]; value != nil && json.Unmarshal(value, &values) != nil {
		values = []json.RawMessage{value}
	}
	delete(a.manifest, key)
	for _, value := range values {
		var place string
		if json.Unmarshal(value, &place) != nil {
			inline = append(inline, value)
		} else if there := a.under(path.Clean(place)); len(there) > 0 {
			found = append(found, there...)
		} else {
			a.refuse(kind, cmp.Or(place, `""`), "the manifest names it, but the plugin's folder has no such file")
		}
	}
	slices.Sort(found)
	return slices.Compact(found), inline
}

func (a *audit) under(place string) (found []string) {
	for _, name := range a.paths {
		// The last case is a link that stands where a folder on the way should be.
		if place == "." || name == place || strings.HasPrefix(name, place+"/") || !a.regular[name] && strings.HasPrefix(place, name+"/") {
			found = append(found, name)
		}
	}
	return found
}

func (a *audit) refuse(kind, name, reason string) {
	a.parts = append(a.parts, Part{Kind: kind, Name: name, Reason: reason})
}
