package snapshot

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnyChangeSetSurvivesACrash(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, agentCases) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTask(t, project+c.base, c.setup)
			k.step(c.agent)
			k.crash("")
			k.step("echo again > again")
			k.crash("")
		})
	}
}

func TestFilesAndGitStateSurviveCrashes(t *testing.T) {
	t.Parallel()
	const conflict = `git checkout -qb x; echo x > a; git commit -qam x; git checkout -q main; echo m > a; git commit -qam m;`
	const resolve = `echo r > a; git add a; GIT_EDITOR=true git `
	// A crash follows each step.
	for name, c := range some(t, map[string]struct{ base, setup, steps string }{
		"bytes":          {base: `echo '* text=auto' > .gitattributes; git add -A; git commit -qm eol`, steps: `printf 'x\r\n' | tee a $'\377\n'; chmod 700 a | git add -A | git commit -qm 1`},
		"kinds":          {steps: `rm a; mkdir a; echo 1 > a/x; rm -r lib; ln -s /etc lib | rm -r a lib; ln -s none a; echo f > lib | git checkout -qf`},
		"there and back": {steps: `echo 1 > a; echo n > n; rm lib/b | echo a > a; rm n; mkdir -p lib; echo b > lib/b | echo 2 > a`},
		"appends":        {steps: `echo 1 > n | echo 2 >> n | echo 3 >> n; chmod +x n | echo 1 > n | : > n | echo 4 >> n`},
		"commits":        {steps: `echo 1 > a; git commit -qam 1; git tag -am v v1 | git commit -q --amend -m 2 | git revert --no-edit HEAD | git reset -q --hard HEAD@{2}`},
		"staged":         {steps: `echo 1 > a; git add a; echo 2 > a; git mv lib/b c; touch e | git add e; echo n > ':n*'; git add -N ./:n* | git commit -qm 1 | git add -A`},
		"index marks":    {steps: `git update-index --assume-unchanged a; git update-index --skip-worktree lib/b | git update-index --split-index --chmod=+x .gitignore | rm .git/index | git reset -q`},
		"stash":          {steps: `echo 1 > a; git stash -q; echo n > n; git stash -qu | git stash pop -q stash@{1} | git stash pop -q`},
		"merge":          {steps: conflict + `! git merge x | ` + resolve + `merge --continue`},
		"rebase":         {steps: conflict + `echo n > n; git add n; git commit -qm n; ! git rebase x | ` + resolve + `rebase --continue`},
		"cherry-pick":    {steps: conflict + `! git cherry-pick x | git cherry-pick --abort`},
		"refs":           {base: `git branch old; git branch x/y; git pack-refs --all`, steps: `git branch -D old x/y; git branch x; git config a.b c | git checkout -q --detach | git checkout -q --orphan new`},
		"gc":             {steps: `echo 1 > a; git commit -qam 1; git gc -q | echo 2 > a; git commit -qam 2; git gc -q --prune=now`},
		"made again":     {base: `git gc -q`, steps: `echo 1 > a; git commit -qam 1 | rm -rf .git | git init -qb new | git add -A | git commit -qm new | echo 2 > a; git commit -qam 2`},
		"base pruned":    {steps: `echo 1 > .env; git add -f .env; git commit -q --amend -m 1; git reflog expire --expire=now --all; git gc -q --prune=now; rm .env | git commit -qam 2`},
		"setup's work":   {setup: `echo s > a; echo s > lock; rm lib/b`, steps: `echo n > n; git add -A; git commit -qm 1 | git checkout -q HEAD~ a lib; rm lock | echo s > a`},
		"setup stages":   {setup: `echo s > a; echo s > lock; git add -A`, steps: `echo n > n | git commit -qam 1 | echo 1 > lock`},
		"setup commits":  {setup: `git commit -q --allow-empty -m $RANDOM$RANDOM`, steps: `echo 1 > a; git commit -qam 1 | git reset -q HEAD~`},
		"shallow":        {base: `git commit -q --allow-empty -m 2; git clone -q --depth 1 "file://$PWD" ../s; rm -rf .git; mv ../s/.git .`, steps: `echo 1 > a; git commit -qam 1 | git commit -q --allow-empty -m 3`},
		"old history":    {base: `echo 1 > a; git commit -qam 1`, steps: `git checkout -qb x HEAD~; echo n > n; git add n; git commit -qm n | git merge -q --no-edit main`},
		"no commit yet":  {base: `rm -rf .git; git init -qb main`, steps: `git add -A | git commit -qm 1 | echo 1 > a; git commit -qam 2`},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTask(t, project+c.base, c.setup)
			for step := range strings.SplitSeq(strings.ReplaceAll(c.steps, "| tee", "|tee"), " | ") {
				if k.step(step) == 0 {
					t.Fatalf("%s: nothing was saved", step)
				}
				if lost := k.crash(fileView + gitView); lost != nil {
					t.Fatalf("%s: lost %q", step, lost)
				}
			}
		})
	}
}

func TestRandomWork(t *testing.T) {
	t.Parallel()
	actions := []string{`echo $N > $F`, `echo $N >> $F`, `rm -rf $F`, `rm -rf $F; mkdir $F; echo $N > $F/b`, `ln -sfn lib $F`, `chmod +x $F`,
		`git add -A`, `git add $F`, `git commit -qm $N`, `git add -A; git commit -qm $N`, `git commit -qa --amend -m $N`, `git stash -u`, `git stash pop`,
		`git reset --hard HEAD~`, `git checkout -B x`, `git checkout main`, `git merge --no-edit x`, `git rebase main`, `git gc --prune=now`, `git rm -r --cached $F`}
	for seed := range upTo[uint64](t, 1, 3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			k, random := newTask(t, project, "echo s > lock"), rand.New(rand.NewPCG(seed, 1))
			for n := range upTo(t, 15, 60) {
				file := []string{"a", "lib", "lib/b", "n", "lock"}[random.IntN(5)]
				script := fmt.Sprintf("set +e; N=%d F=%s; %s; true", n, file, actions[random.IntN(len(actions))])
				t.Log(script)
				if k.step(script); n%15 == 14 {
					k.crash(fileView + gitView)
				}
			}
		})
	}
}

func TestLookingIsNoChange(t *testing.T) {
	t.Parallel()
	k := newTask(t, project, `echo s > a; mkdir dist; touch dist/x`)
	for _, work := range []string{"true", "echo 1 > a; git commit -qam 1"} {
		if saved := k.step(work) > 0; saved != (work != "true") {
			t.Errorf("%s: saved is %v", work, saved)
		}
		if k.step(`touch a lib/b dist/y; git status; git log; git diff`) != 0 {
			t.Errorf("%s: looking counts as a change", work)
		}
	}
}

func TestSavesAreDeltas(t *testing.T) {
	t.Parallel()
	const noise = `head -c 30000 /dev/urandom > `
	k := newTask(t, noise+`old; for i in {1..`+upTo(t, "400", "1500")+`}; do echo $i > f$i; done;`+project, "")
	k.step(noise + `new; git add new; git commit -qm new`)
	for _, script := range []string{`echo 1 > a`, `git add a`, `git commit -qm 1`, `echo more >> new`, `git gc -q`} {
		if size := k.step(script); size == 0 || size > 4000 {
			t.Errorf("%s: saved %d bytes", script, size)
		}
	}
	k.resume()
	if size := k.step(`echo 2 > a; git commit -qm 3 a`); size > 4000 {
		t.Errorf("after a restore: saved %d bytes", size)
	}
	if size := k.step(`rm -rf .git new; env -u GIT_TEMPLATE_DIR git init -q; git add -A; git commit -qm 1`); size > 4000 {
		t.Errorf("a new repository: saved %d bytes", size)
	}
	k.crash(`git log --format=raw; git fsck --no-dangling`)
}

func TestWhatIsLostIsListed(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, map[string]struct{ base, setup, agent, want string }{
		"ignored and junk": {setup: `touch .env`, agent: `mkdir -p dist/x lib/__pycache__ node_modules/m; touch dist/x/y lib/__pycache__/c node_modules/m/i`, want: "dist/ node_modules/ lib/__pycache__/"},
		"removed again":    {agent: `mkdir dist; touch dist/x | rm -r dist`},
		"huge":             {agent: `truncate -s 50G big; truncate -s 101M lib/b`, want: "big lib/b"},
		"grew huge":        {agent: `echo 1 > n | truncate -s 101M n`, want: "n"},
		"nested":           {agent: `git init -q app; touch app/x`, want: "app/"},
		"worktree":         {agent: `git worktree add -q ../other`, want: ".git/worktrees/"},
		"in a submodule":   {base: submodule, agent: `echo 3 > sub/s`, want: "sub"},
		"submodule commit": {base: submodule, agent: `git -C sub commit -q --allow-empty -m 3`, want: "sub/"},
		"damaged objects":  {agent: `echo 1 > a; git commit -qam 1; git commit -q --allow-empty -m 2; rm .git/objects/$(git rev-parse HEAD~|sed 's,..,&/,')`, want: ".git/objects/"},
		"huge commit":      {agent: `truncate -s 101M big; git -c core.compression=1 add big; git commit -qm big; rm big`, want: ".git/objects/"},
		"many":             {agent: `mkdir {10..99}; touch {10..99}/.env`, want: strings.TrimSpace(numbered(10, 10+MaxLost, "%d/.env "))},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTask(t, project+c.base, c.setup)
			for step := range strings.SplitSeq(c.agent, " | ") {
				k.step(step)
			}
			k.step(`echo kept > kept`)
			if got := strings.Join(k.resume(), " "); got != c.want {
				t.Errorf("lost %q, want %q", got, c.want)
			}
			k.step(`echo more >> kept`)
			if lost := k.resume(); len(lost) > 0 && lost[0] != objectsPath {
				t.Errorf("lost again: %q", lost)
			}
			if got := shell(t, k.repo.Dir, "cat kept"); got != "kept\nmore" {
				t.Errorf("kept %q", got)
			}
		})
	}
}

func numbered(from, to int, format string) (text string) {
	for i := from; i < to; i++ {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestLargeFilesGoFirstWhenAllDoNotFit(t *testing.T) {
	t.Parallel()
	k := newTask(t, project, "")
	shell(t, k.repo.Dir, `truncate -s 90M x y z`)
	if kept, tooLarge := k.repo.work.withinBudget([]string{"z", "y", "x", "a"}, maxKeptBytes); fmt.Sprint(kept, tooLarge) != "[a x y] [z]" {
		t.Errorf("kept %q, and not %q", kept, tooLarge)
	}
}

func TestABrokenRepositoryDoesNotCostTheFiles(t *testing.T) {
	t.Parallel()
	damages := []string{`echo '[' > .git/config`, `echo x > .git/HEAD`, `rm -rf .git/objects`, `rm -rf .git; echo x > .git`,
		`rm -rf .git; mkdir .git`, `rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm 1`, `echo x > .git/shallow; git tag -am v v`}
	for _, damage := range upTo(t, damages[:1], damages) {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			k := newTask(t, project, "")
			k.step(`echo 1 > a; git commit -qam 1`)
			k.step(`set +e; echo n > n; ` + damage + `; true`)
			k.crash(`cat a n`)
		})
	}
}

func TestCredentialsAndLocksStayBehind(t *testing.T) {
	t.Parallel()
	k := newTask(t, project+`git config http.https://example.com/.extraheader 'AUTHORIZATION: basic hunter2'
		git remote add origin https://me:hunter2@example.com/r.git`, "")
	k.step(`git config user.email me@example.com; touch .git/index.lock .git/refs/heads/main.lock`)
	k.resume()
	got := shell(t, k.repo.Dir, `git commit -q --allow-empty -m 1; git config --local -l`)
	if strings.Contains(got, "hunter2") || !strings.Contains(got, "=https://example.com/r.git") || !strings.Contains(got, "=me@example.com") {
		t.Errorf("the config is:\n%s", got)
	}
}

func TestTheFreshCopyMayBeOnAnotherBranch(t *testing.T) {
	t.Parallel()
	k := newTask(t, project, "")
	k.step(`echo 1 > a; git commit -qam 1`)
	shell(t, k.base, `git checkout -q --detach; git branch -m main other; git gc -q`)
	k.crash(gitView)
}
