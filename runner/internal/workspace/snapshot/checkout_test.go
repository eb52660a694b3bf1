package snapshot

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const fingerprint = `find . -type f -exec cksum {} + | sort`

func TestAPersonsCheckoutIsOnlyRead(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, map[string]struct{ person, agent, want string }{
		"work in progress": {person: `echo 1 > a; git add a; echo 2 > a; echo u > u; echo i > i; git add -N i; rm lib/b; echo key > .env`},
		"conflict":         {person: `git checkout -qb x; echo x > a; git commit -qam x; git checkout -q main; echo y > a; git commit -qam y; git merge x || true`},
		"split index":      {person: `git update-index --split-index`},
		"linked worktree":  {person: `cd ..; mv work first; git -C first worktree add -q ../work`},
		"sparse":           {person: `git sparse-checkout set --sparse-index other`},
		"assume unchanged": {person: `git update-index --assume-unchanged a`},
		"skip worktree":    {person: `git update-index --skip-worktree a`},
		"staged submodule": {person: submodule + `git -C sub checkout -q HEAD~; git add sub; git -C sub checkout -q -`},
		"own excludes":     {person: `echo key > ../excludes; git config core.excludesFile "$PWD/../excludes"`, agent: `touch key`, want: "?key"},
		"own line ends":    {person: `git config core.autocrlf true; rm a; git checkout a`, agent: `printf 'new\r\n' > a`, want: "a=new"},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			place := newPlace(t, false, project+c.person)
			before := shell(t, place.Dir, fingerprint)
			repo := begin(t, place, "")
			if got := describe(measure(t, repo)); got != "" {
				t.Errorf("the person's work counts as the agent's: %q", got)
			}
			needSameTree(t, repo, measure(t, repo))
			if after := shell(t, place.Dir, fingerprint); after != before {
				t.Errorf("the checkout changed from\n%s\nto\n%s", before, after)
			}
			if c.agent == "" {
				c.agent, c.want = `echo new > a`, "a=new"
			}
			shell(t, place.Dir, c.agent)
			if got := describe(measure(t, repo)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRemovingAPersonsGitFolderIsNamed(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project), "")
	shell(t, repo.Dir, `rm -rf .git; git init -q`)
	if _, err := repo.Changes(); err == nil || !strings.Contains(err.Error(), "no longer holds") {
		t.Errorf("got %v", err)
	}
}

func TestACopyUsesTheCheckoutsLFSObjects(t *testing.T) {
	t.Parallel()
	repo, dest := begin(t, newPlace(t, false, project), ""), t.TempDir()
	if _, err := repo.Export(Copy{Dir: dest}); err != nil {
		t.Fatal(err)
	}
	if got := shell(t, dest, `git config lfs.storage`); got != repo.Dir+"/.git/lfs" {
		t.Errorf("got %q", got)
	}
}

func file(path, content string) changeset.Entry {
	return changeset.Entry{Path: path, Mode: changeset.Regular, Data: []byte(content)}
}

func TestDeliverLeavesIndexAndHeadAlone(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project+`echo staged > a; git add a; echo mine > u`), "")
	before := shell(t, repo.Dir+"/.git", fingerprint)
	for _, content := range []string{"1", "2", "2"} {
		if err := repo.Delivery.Deliver(&changeset.Set{Entries: []changeset.Entry{{Path: "a"}, file("a/x", content), file("lib", content), {Path: "lib/b"}}}); err != nil {
			t.Fatal(err)
		}
	}
	if got := shell(t, repo.Dir, `cat a/x lib u`); got != "22mine" || shell(t, repo.Dir+"/.git", fingerprint) != before {
		t.Errorf("the files hold %q, or .git changed", got)
	}
}

func TestDeliverOverwritesNothingOfThePersons(t *testing.T) {
	t.Parallel()
	for path, meanwhile := range map[string]string{"a": `echo mine > a`, "n": `echo mine > n`, ".env": `echo key > .env`,
		".env/x": `echo key > .env`, "dist": `mkdir dist; echo mine > dist/x`} {
		repo := begin(t, newPlace(t, false, project), "")
		before := shell(t, repo.Dir, meanwhile+";"+fingerprint)
		err := repo.Delivery.Deliver(&changeset.Set{Entries: []changeset.Entry{file(path, "theirs"), file("z", "z")}})
		if err == nil || shell(t, repo.Dir, fingerprint) != before {
			t.Errorf("%s: overwritten or half applied: %v", path, err)
		}
	}
}

func TestDeliverGoesByWhatIsOnDisk(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project), "")
	change := &changeset.Set{Entries: []changeset.Entry{file("a", "1"), file("n", "2"), file("z", "3")}}
	// First half a delivery, as a crash leaves it. Then a whole one that the person has stashed.
	for _, meanwhile := range []string{`printf 1 > a; printf 2 > n`, `git stash -qu`} {
		shell(t, repo.Dir, meanwhile)
		if err := repo.Delivery.Deliver(change); err != nil {
			t.Fatal(err)
		}
		if got := shell(t, repo.Dir, `cat a n z`); got != "123" {
			t.Errorf("after %s the files hold %q", meanwhile, got)
		}
	}
}
