package snapshot

import (
	"io"
	"path/filepath"
)

// SubmodulePatch writes what has been edited or committed inside submodules, which no change set can carry,
// as a patch for the whole workspace. A submodule that was only moved to a known commit adds nothing.
func (r *Repo) SubmodulePatch(out io.Writer) error {
	for _, path := range r.submodulesOf(r.origin.Base) {
		inner := repoAt(filepath.Join(r.Dir, path))
		head, err := inner.run("rev-parse", "HEAD")
		if err != nil {
			continue // it is not checked out
		}
		from, err := r.shadow.run("rev-parse", r.origin.Base+":"+path)
		if err != nil {
			return err
		}
		own, err := inner.run("rev-list", "-1", head, "--not", from, "--remotes", "--tags")
		if err != nil {
			continue // it is another repository now, which the change set shows
		}
		if own == "" {
			from = head
		}
		if _, err := inner.stream(nil, out, "diff-index", "-p", "--binary", "--src-prefix=a/"+path+"/", "--dst-prefix=b/"+path+"/", from, "--"); err != nil {
			return err
		}
	}
	return nil
}
