package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// ownFiles prints all about the working files that a person could miss.
const ownFiles = `find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort`

// sandboxOf is a copy of repo's base, in which script has run.
func sandboxOf(t *testing.T, repo *Repo, script string) *Repo {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "copy")
	if _, err := repo.Export(Copy{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	box := begin(t, Place{Dir: dir, Shadow: dir + ".shadow", Disposable: true}, "")
	shell(t, dir, script)
	return box
}

const (
	sparse  = `git sparse-checkout set other;`
	partial = `mkdir .surehand; echo l > .surehand/l; git add .; git commit -qm more; cd ..; mv work origin; git -C origin config uploadpack.allowFilter true
		git clone -q --filter=blob:none --sparse "file://$PWD/origin" work; rm -rf origin; cd work;`
	// The filter needs the repository's own git folder, as git-crypt does.
	rot13 = `touch .git/key; for way in clean smudge; do git config filter.r.$way 'test -e "$(git rev-parse --git-dir)/key" && tr a-z n-za-m'; done
		git config filter.r.required true; echo 's filter=r' > .gitattributes; echo abc > s; git add .; git commit -qm s;`
)

func TestWhatADeliveryLeaves(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, map[string]struct{ before, agent, meanwhile, look, want string }{
		"private file":        {before: `chmod 600 a`, agent: `echo 1 > a`, look: `stat -c %a a; cat a`, want: "600 1"},
		"private script":      {before: `chmod 640 a`, agent: `chmod +x a`, look: `stat -c %a a`, want: "750"},
		"no longer a script":  {before: `chmod 700 a`, agent: `chmod -x a`, look: `stat -c %a a`, want: "600"},
		"read-only file":      {before: `chmod 444 a`, agent: `echo 1 > a`, look: `stat -c %a a; cat a`, want: "444 1"},
		"private file, moved": {before: `chmod 600 a`, agent: `mv a c`, look: `stat -c %a c; ls`, want: "600 c lib"},
		"private folder":      {before: `chmod 700 lib`, agent: `rm lib/b; echo c > lib/c`, look: `stat -c %a lib; ls lib`, want: "700 c"},
		"emptied folder":      {agent: `rm -r lib`, look: `ls`, want: "a"},
		"file to folder":      {agent: `rm a; mkdir -p a/b; echo 1 > a/b/c`, look: `cat a/b/c`, want: "1"},
		"folder to file":      {before: `mkdir lib/empty`, agent: `rm -r lib; echo 1 > lib`, look: `cat lib`, want: "1"},
		"file to link":        {agent: `ln -sf lib/b a`, look: `readlink a; cat lib/b`, want: "lib/b b"},
		"link to folder":      {before: `ln -s lib l`, agent: `rm l; mkdir l; echo 1 > l/b`, look: `cat l/b lib/b`, want: "1 b"},
		"folder to link":      {before: `mkdir o; echo o > o/b`, agent: `rm -r lib; ln -s o lib`, look: `cat lib/b`, want: "o"},
		"CRLF":                {before: `git config core.autocrlf true; rm a; git checkout a`, agent: `echo 1 > a`, look: `tr '\r' R < a`, want: "1R"},
		"CRLF that git drops": {before: `echo '* text=auto' > .gitattributes; printf 'a\r\n' > a`, agent: `echo 1 >> a`, look: `tr '\r' R < a`, want: "aR 1R"},
		"CRLF taken out":      {before: `printf 'a\r\n' > a`, agent: `echo a > a`, look: `tr '\r' R < a`, want: "a"},
		"new attributes":      {agent: `echo '*.bat eol=crlf' > .gitattributes; echo 1 > x.bat`, look: `tr '\r' R < x.bat`, want: "1R"},
		"filter":              {before: rot13, agent: `echo qrs >> s`, look: `cat s`, want: "abc def"},
		"ignored, but added":  {agent: `mkdir dist; echo 1 > dist/x; git add -f dist`, look: `cat dist/x`, want: "1"},
		"outside the cone":    {before: sparse, agent: `echo 1 > lib/b; echo 2 > lib/c`, look: `cat lib/b lib/c`, want: "1 2"},
		"partial clone":       {before: partial, agent: `test ! -e lib; echo 1 > a`, look: `git status --porcelain`, want: "M a"},
		"linked worktree":     {before: `cd ..; mv work first; git -C first worktree add -q ../work`, agent: `echo 1 > a`, look: `cat a ../first/a`, want: "1 a"},
		"committed meanwhile": {before: `echo 0 > a`, agent: `echo 1 >> a`, meanwhile: `git commit -qam mine`, look: `cat a`, want: "0 1"},
		"submodule moved too": {before: submodule, agent: `git -C sub checkout -q HEAD~`, meanwhile: `git -C sub checkout -q HEAD~`, look: `cat sub/s`, want: "1"},
		"a killed git":        {agent: `echo 1 > a`, meanwhile: `mkdir ../shadow/refs/surehand; touch ../shadow/refs/surehand/{imported,delivered}.lock`, look: `cat a`, want: "1"},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := begin(t, newPlace(t, false, project+c.before), "")
			set := measure(t, sandboxOf(t, repo, c.agent)).Set
			shell(t, repo.Dir, c.meanwhile)
			for range 2 {
				if err := repo.Delivery.Deliver(set); err != nil {
					t.Fatal(err)
				}
			}
			if got := strings.Join(strings.Fields(shell(t, repo.Dir, c.look+"; test ! -e "+Staging)), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if differ, _, err := repo.Delivery.Present(set); len(differ) > 0 || err != nil {
				t.Errorf("the checkout differs from the change in %q: %v", differ, err)
			}
			if _, err := repo.Stored([]string{".surehand"}, true); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestADeliveryThatCannotBeWholeChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, map[string]struct{ before, agent, meanwhile, want string }{
		"stashed":               {before: `echo 0 > a`, agent: `echo 1 >> a`, meanwhile: `git stash -q`, want: "your own change to a"},
		"deleted":               {agent: `echo 1 > a`, meanwhile: `rm a`, want: "your own change to a"},
		"edited, to be deleted": {agent: `rm a`, meanwhile: `echo mine > a`, want: "your own change to a"},
		"now a folder":          {agent: `echo 1 > a`, meanwhile: `rm a; mkdir a; touch a/x`, want: "your own change to a"},
		"now a link":            {agent: `echo 1 > lib/n`, meanwhile: `mv lib ../lib; ln -s ../lib lib`, want: "your file lib"},
		"deleted outside cone":  {before: sparse, agent: `rm lib/b`, want: "sparse-checkout add"},
		"never downloaded":      {before: partial, agent: `mkdir lib; echo 1 > lib/b`, want: "sparse-checkout add"},
		"submodule moved":       {before: submodule, agent: `git -C sub checkout -q HEAD~`, want: "moves the submodule sub"},
		"submodule removed":     {before: submodule, agent: `git rm -q sub`, want: "removes the submodule sub"},
		"failing filter":        {before: rot13, agent: `echo 1 > s`, meanwhile: `sed -i 's/smudge = .*/smudge = false/' ../shadow/config`, want: "filter"},
		"cannot be recorded":    {agent: `rm -r lib; echo 1 > a; mkdir n; echo 1 > n/n`, meanwhile: `mkdir -p ../shadow/refs/surehand/delivered.lock`, want: "update-ref"},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := begin(t, newPlace(t, false, project+c.before), "")
			set := measure(t, sandboxOf(t, repo, c.agent+"; echo z > z")).Set
			before := shell(t, repo.Dir, c.meanwhile+"\n"+ownFiles)
			if err := repo.Delivery.Deliver(set); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if after := shell(t, repo.Dir, ownFiles); after != before {
				t.Errorf("the files changed from\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestALaterChangeTakesOverAHalfMadeDelivery(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project), "")
	if err := repo.Delivery.Deliver(&changeset.Set{Entries: []changeset.Entry{file("a", "1"), file("lib/b", "1"), file("n", "1")}}); err != nil {
		t.Fatal(err)
	}
	shell(t, repo.Dir, `git checkout -q lib/b; cd ../shadow/refs/surehand; mkdir begun; mv delivered begun/first`)
	if err := repo.Delivery.Deliver(&changeset.Set{Entries: []changeset.Entry{file("a", "2")}}); err != nil {
		t.Fatal(err)
	}
	if got := shell(t, repo.Dir, `cat a lib/b; ls`); got != "2b\na\nlib" {
		t.Errorf("got %q", got)
	}
}

func TestPresentAddsThePersonsEdits(t *testing.T) {
	t.Parallel()
	repo := begin(t, newPlace(t, false, project), "")
	set := measure(t, sandboxOf(t, repo, `echo 1 > a; mkdir dist; echo 2 > dist/x; git add -f dist`)).Set
	if err := repo.Delivery.Deliver(set); err != nil {
		t.Fatal(err)
	}
	shell(t, repo.Dir, `rm lib/b; echo mine > u; echo key > .env`)
	differ, present, err := repo.Delivery.Present(set)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(differ, describe(present)); got != "[lib/b u]a=1 dist/x=2 -lib/b u=mine" {
		t.Errorf("got %q", got)
	}
}

func TestWorkInsideASubmoduleIsKeptAsAPatch(t *testing.T) {
	t.Parallel()
	for agent, want := range map[string]string{`echo 3 > sub/s`: "3", `cd sub; echo 4 > s; git commit -qam 4`: "4", `git -C sub checkout -q HEAD~`: ""} {
		repo := begin(t, newPlace(t, false, project+submodule), "")
		var patch strings.Builder
		if err := sandboxOf(t, repo, agent).Submodules.Patch(&patch); err != nil || (patch.Len() == 0) != (want == "") {
			t.Fatalf("%s gives the patch %q: %v", agent, &patch, err)
		}
		if want != "" {
			must(repo.own.feed(patch.String(), "apply"))
			if got := shell(t, repo.Dir, `cat sub/s`); got != want {
				t.Errorf("%s: got %q", agent, got)
			}
		}
	}
}

func TestAShedShadowKeepsOnlyWhatTheChangeReplaced(t *testing.T) {
	t.Parallel()
	for name, before := range some(t, map[string]string{"commits": project, "no commit": `mkdir lib; echo b > lib/b; printf '.env\ndist/\n' > .gitignore;`}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			place := newPlace(t, false, before+`head -c 2000000 /dev/urandom > large; echo draft > a; echo gone > g`)
			repo := begin(t, place, "")
			shell(t, place.Dir, `echo 1 > a; rm g; echo n > n; mkdir dist; echo x > dist/x; git add -f dist`)
			for _, between := range []string{`echo mine > lib/b; echo u > u`, `git add -A; git commit -qm all; git gc -q --prune=now`, ``} {
				measure(t, repo)
				if err := repo.Shed(); err != nil {
					t.Fatal(err)
				}
				if large := shell(t, place.Shadow, `find . -size +100k`); large != "" {
					t.Errorf("the shadow keeps %s", large)
				}
				shell(t, place.Dir, between)
				repo = begin(t, place, "")
				changes := measure(t, repo)
				changes.LeftOut = nil
				if got, delivered := describe(changes), describe(must(repo.Delivery.Delivered())); got != "a=1 dist/x=x -g n=n" || delivered != got {
					t.Errorf("after %q the change is %q, and %q is delivered", between, got, delivered)
				}
				if old := must(repo.Stored([]string{"a"}, false)); string(old[0].Data) != "draft\n" {
					t.Errorf("the base has %q", old[0].Data)
				}
			}
			if _, err := os.Stat(filepath.Join(place.Shadow, shedRecord)); err == nil {
				t.Error("the record outlives the new base")
			}
		})
	}
}
