package snapshot

import (
	"strings"
	"testing"
)

func TestADeliverySparesHooksAndConfig(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, path string }{
		"a folder of hooks":  {`git config core.hooksPath lib`, "lib/pre-commit"},
		"Husky":              {`git config core.hooksPath lib/_`, "lib/b"},
		"a linked hook":      {`mkdir -p .git/hooks; ln -s ../../a .git/hooks/pre-push`, "a"},
		"an included config": {`git config include.path ../shared`, "shared"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, edit := begin(t, newPlace(t, false, c.before), ""), "mkdir -p lib; echo '# new' >> "+c.path
			change, before := measure(t, sandboxOf(t, repo, edit+"; echo 1 > other")).Set, shell(t, repo.Dir, ownFiles)
			if err := repo.Delivery.Deliver(change); err == nil || !strings.Contains(err.Error(), c.path+", which your git uses") || shell(t, repo.Dir, ownFiles) != before {
				t.Fatalf("the delivery gave %v, or has changed files", err)
			}
			shell(t, repo.Dir, edit)
			if err := repo.Delivery.Deliver(change); err != nil || shell(t, repo.Dir, "cat other") != "1" {
				t.Errorf("once the person had made that edit, the delivery gave %v", err)
			}
		})
	}
}
