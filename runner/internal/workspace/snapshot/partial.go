package snapshot

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// dropUndownloaded leaves out of the shadow's index the files that a partial clone has never fetched. They are not in
// the checkout either, so the task sees what the person sees, and nothing is downloaded behind their back.
func (r *Repo) dropUndownloaded(head string) error {
	promised, _ := filepath.Glob(filepath.Join(r.commonDir, "objects/pack/*.promisor")) // a path is rarely a bad pattern
	if len(promised) == 0 || head == "" {
		return nil
	}
	objects, err := r.shadow.run("rev-list", "--objects", "--no-walk", "--no-object-names", "--missing=print", head)
	if err != nil || !strings.Contains(objects, "?") {
		return err
	}
	items, err := r.shadow.list(head)
	if err != nil {
		return fmt.Errorf("this partial clone lacks folders of its own HEAD; fetch them with `git ls-tree -r HEAD`: %w", err)
	}
	listed := setOf(strings.Fields(objects))
	items = slices.DeleteFunc(items, func(entry item) bool { return !listed["?"+entry.object] })
	for i := range items {
		items[i] = deletion(items[i].path)
	}
	return r.shadow.put(items)
}
