package snapshot

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// exportHistory gives a copy of the base the commits behind it, and their tags. Other branches and stashes stay out.
func (e *exporter) exportHistory(r *Repo, gitDir string) error {
	tip := cmp.Or(r.Against, r.origin.Head) // a base with uncommitted work lies directly on it
	if !e.History || tip == "" {
		return nil
	}
	tags, err := r.own.run("for-each-ref", "--merged", tip, "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return err
	}
	tips := tip + "\n"
	for line := range strings.Lines(tags) {
		object, _, _ := strings.Cut(line, " ")
		tips += object + "\n"
	}
	// A partial clone would otherwise download each old file, one at a time.
	if err := r.ownStore().exportObjects(tips, gitDir, "--revs", "--delta-base-offset", "--missing=allow-any"); err != nil {
		return err
	}
	if tags != "" {
		if err := os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte(tags+"\n"), 0o644); err != nil {
			return err
		}
	}
	shallow, err := os.ReadFile(filepath.Join(r.commonDir, "shallow"))
	if errors.Is(err, os.ErrNotExist) {
		return os.Remove(filepath.Join(gitDir, "shallow"))
	} else if err != nil {
		return err
	}
	if !r.Disposable {
		e.note("This checkout is a shallow clone, so the history is cut short. Run `git fetch --unshallow --tags`.")
	}
	return os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o644)
}
