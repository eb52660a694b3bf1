package probe

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// forecast plays a command's steps over the files as they are now, and writes nothing.
type forecast struct {
	changed   map[string]recipe
	bytesLeft int64
}

// recipe is a file's future content: what base contains now, if there is a base, and then text.
type recipe struct {
	exists, unknown bool
	base, text      string
	baseSize        int64
}

func newForecast() *forecast { return &forecast{changed: map[string]recipe{}, bytesLeft: maxBytes} }

// apply fails for a step on anything but a plain file.
func (f *forecast) apply(step shell.Step) error {
	if step.Kind == shell.Copy || step.Kind == shell.Move {
		return f.copy(step)
	}
	// A redirection writes through a link. Removing or editing acts on the link itself.
	path := locate(step.Path, step.Kind == shell.Put || step.Kind == shell.Add)
	next, err := f.recipe(path)
	switch step.Kind {
	case shell.Remove:
		next = recipe{}
	case shell.Add:
		next.exists, next.unknown, next.text = true, next.unknown || !step.Known, next.text+step.Text
	default:
		next = recipe{exists: true, unknown: !step.Known, text: step.Text}
	}
	f.changed[path] = next
	return err
}

func (f *forecast) copy(step shell.Step) error {
	target := step.Path
	if strings.HasSuffix(target, "/") || isFolder(target) {
		target += "/" + filepath.Base(step.From)
	}
	from, to := locate(step.From, step.Kind == shell.Copy), locate(target, step.Kind == shell.Copy)
	source, err := f.recipe(from)
	if err != nil || !source.exists {
		return errors.New("the source is no plain file")
	}
	if step.Kind == shell.Move {
		f.changed[from] = recipe{}
	}
	source.unknown = source.unknown || !step.Known
	f.changed[to] = source
	return nil
}

func (f *forecast) recipe(path string) (recipe, error) {
	if r, changed := f.changed[path]; changed {
		return r, nil
	}
	size, exists, err := sizeOf(path)
	if !exists {
		return recipe{}, err
	}
	return recipe{exists: true, base: path, baseSize: size}, nil
}

func (f *forecast) files() ([]file, error) {
	var all []file
	for _, path := range slices.Sorted(maps.Keys(f.changed)) {
		r := f.changed[path]
		size, _, err := sizeOf(path)
		f.bytesLeft -= size + r.baseSize
		if err != nil || f.bytesLeft < 0 {
			return nil, errors.Join(err, errTooLarge)
		}
		watched := file{Path: path}
		watched.Before, err = measure(path)
		if err != nil {
			return nil, err
		}
		if !r.unknown {
			watched.After = &content{}
		}
		if !r.unknown && r.exists {
			*watched.After, err = digest(r.base, r.text)
			if err != nil {
				return nil, err
			}
		}
		all = append(all, watched)
	}
	return all, nil
}

// locate gives one name to a file however a command spells it. The folder is resolved uncleaned, as the kernel does.
func locate(path string, throughLink bool) string {
	dir, name := filepath.Split(path)
	path = filepath.Join(files.Resolve(dir+"."), name)
	if throughLink {
		return files.Resolve(path)
	}
	return path
}
