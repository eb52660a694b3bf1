package snapshot

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// watchedTask has had its first save, which begins the watch.
func watchedTask(t *testing.T, base, setup string) *task {
	t.Parallel()
	k := newTask(t, project+base, setup)
	k.save()
	return k
}

// stepWatched demands that the suspects alone tell all that a look at every file does.
func (k *task) stepWatched(script string) {
	k.Helper()
	shell(k, k.repo.Dir, script)
	quick := must(k.repo.Saves.quickScan())
	if k.repo.Saves.chain.suspects == nil {
		k.Fatalf("%s: the watch was given up", script)
	}
	if full := must(k.repo.scanner.scan()); !reflect.DeepEqual(quick, full) {
		k.Fatalf("%s:\nthe suspects give %+v\nevery file gives %+v", script, quick, full)
	}
}

func TestSuspectsShowAnyChange(t *testing.T) {
	t.Parallel()
	for name, c := range some(t, agentCases) {
		t.Run(name, func(t *testing.T) { watchedTask(t, c.base, c.setup).stepWatched(c.agent) })
	}
	for name, c := range some(t, map[string]struct{ base, setup, steps string }{
		"a link from outside":      {steps: `ln lib/b ../outside | echo 1 >> ../outside`},
		"an older link":            {setup: `ln -f lib/b ../outside`, steps: `echo 1 >> ../outside`},
		"two names of one file":    {setup: `ln -f lib/b a`, steps: `echo 1 >> a`},
		"same size and time":       {steps: `echo c > lib/b; touch -t 200101010000 lib/b | echo b > lib/b`},
		"a folder swapped":         {steps: `mv lib ../old; cp -a ../old lib | echo 1 > lib/b | rm -r lib; mv ../old lib | echo n > lib/n`},
		"an empty folder":          {setup: `mkdir -p lib/x/y`, steps: `true | echo n > lib/x/y/n`},
		"a tracked folder ignored": {base: `mkdir dist; touch dist/kept; git add -f dist; git commit -qm dist`, steps: `touch dist/new | rm .gitignore`},
		"a repository in a folder": {steps: `git init -q lib | echo n > lib/n`},
		"rules outside the files":  {steps: `echo n > lib/n | echo n > .git/info/exclude | : > .git/info/exclude`},
		"names like patterns":      {steps: `touch '*' ':!a' 'lib/[b]' | echo 1 > a`},
		"staged by the setup":      {setup: `echo n > n; echo m > m; git add n; git add -N m; git rm -q --cached a`, steps: `touch n m a | echo 1 > n; rm m a`},
		"the repository's config":  {setup: `git config core.fileMode false`, steps: `chmod +x a | echo 1 > a`},
		"attributes of its own":    {steps: `echo 'lib/b text' > .git/info/attributes; printf 'b\r\n' > lib/b | : > .git/info/attributes; touch lib/b`},
		"a mode or a type alone":   {steps: `chmod +x lib/b | chmod -x lib/b | rm lib/b; ln -s ../a lib/b | rm lib/b; mkdir lib/b; touch lib/b/c`},
		"a submodule":              {base: submodule, steps: `echo 3 > sub/s | git -C sub commit -qam 3 | rm -rf sub`},
	}) {
		t.Run(name, func(t *testing.T) {
			k := watchedTask(t, c.base, c.setup)
			for step := range strings.SplitSeq(c.steps, " | ") {
				k.stepWatched(step)
			}
		})
	}
}

func TestSuspectsFollowRandomWork(t *testing.T) {
	t.Parallel()
	paths := []string{"a", "lib", "lib/b", "lib/n", "x", "x/y", "x/y/z", "x/y.z", "x/dist", "x/dist/k", "x/dist/n", "dist/n", "x/.gitignore", "x/node_modules/m"}
	actions := []string{`echo y > $F`, `echo $RANDOM >> $F`, `rm -rf $F`, `rm -f $F; mkdir -p $F`, `mv $F $G`, `cp -a $F $G`, `ln -f $F $G`,
		`rm -rf $F; ln -s ../lib $F`, `chmod +x $F`, `touch $F`, `git checkout -qf`, `git clean -fdxq`}
	for seed := range upTo[uint64](t, 1, 8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			k := watchedTask(t, `mkdir -p x/y x/dist; touch x/y/z x/y.z x/dist/k; git add -f x; git commit -qm x`, "")
			random := rand.New(rand.NewPCG(seed, 2))
			for range 12 {
				k.stepWatched(fmt.Sprintf("set +e; F=%s G=%s; %s; true",
					paths[random.IntN(len(paths))], paths[random.IntN(len(paths))], actions[random.IntN(len(actions))]))
			}
		})
	}
}

func TestNothingIsLostWhenTheWatchIsGivenUp(t *testing.T) {
	t.Parallel()
	for name, flood := range some(t, map[string]string{
		"many paths":       fmt.Sprintf(`touch n{0..%d}; rm n*`, maxSuspects),
		"a full queue":     `for ((i = $(cat /proc/sys/fs/inotify/max_queued_events); i > 0; i -= 2)); do : >> a; : >> .gitignore; done`,
		"the root moved":   `cp -a . ../new; mv "$PWD" ../old; mv ../new "$PWD"; cd "$PWD"`,
		"its parent moved": `up=${PWD%/*}; mv "$up" "$up.old"; cp -a "$up.old" "$up"; cd "$PWD"`,
	}) {
		t.Run(name, func(t *testing.T) {
			k := watchedTask(t, "", "")
			if k.step(flood+`; echo 1 > lib/b`) == 0 || k.repo.Saves.chain.suspects != nil {
				t.Fatal("nothing was saved, or the watch still stands")
			}
			for range savesUnwatched + 1 {
				k.save()
			}
			k.stepWatched(`echo n > lib/n`)
			k.save()
			k.crash(fileView)
		})
	}
}

func TestAFileOutsideASparseCheckoutIsSaved(t *testing.T) {
	k := watchedTask(t, `git update-index --skip-worktree lib/b; rm -r lib`, "")
	if k.step(`mkdir lib; echo 1 > lib/b`) == 0 {
		t.Fatal("nothing was saved")
	}
	k.crash(fileView)
}
