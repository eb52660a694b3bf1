package probe

import (
	"testing"
)

const (
	unborn    = "git init -q -b main; echo 1 > f; git add f\n"
	withStart = unborn + "git commit -qm start; echo 2 >> f\n"
	noReflogs = "git config core.logAllRefUpdates false; rm -r .git/logs\n"
)

func hook(name, body string) string {
	return "mkdir -p .git/hooks; printf '#!/bin/sh\\n%s\\n' '" + body + "' > .git/hooks/" + name + "; chmod +x .git/hooks/" + name + "\n"
}

func TestBeforeAndAfterACommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, script, in string }{
		"plain":           {withStart, "git add -A && git commit -m ours", "."},
		"first":           {unborn, "git commit -m ours", "."},
		"amend":           {withStart, "git commit --amend -am ours", "."},
		"detached":        {withStart + "git checkout -q --detach", "git commit -am ours", "."},
		"sha256":          {"export GIT_DEFAULT_HASH=sha256\n" + withStart, "git commit -am ours", "."},
		"long message":    {withStart, "git commit -am 'ours  \t é\nsecond line\n\nbody'", "."},
		"two":             {withStart, "git commit -am first; git commit --allow-empty -m ours", "."},
		"with an append":  {withStart, "echo a >> f && git commit -am ours; sleep 0", "."},
		"subfolder":       {withStart + "mkdir d", "cd d && timeout 60 git commit -am ours", "."},
		"linked worktree": {withStart + "git worktree add -q ../tree", "git -C ../tree commit --allow-empty -m ours", "../tree"},
		"inner":           {withStart + "mkdir inner; cd inner\n" + withStart, "cd inner; git commit -am ours", "inner"},
		"hook amends":     {withStart + hook("post-commit", `rm "$0"; git commit -q --amend -m "ours too"`), "git commit -am ours", "."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			work := newCheckout(t, c.setup)
			plan := work.plan(c.script)
			work.expect(plan, NotLanded)
			work.run(c.script, plan.Env()...)
			work.expect(plan, Landed, work.run("git -C " + c.in + " rev-parse HEAD")[:12], `"ours`)
		})
	}
}

func TestWhatAPersonDidSince(t *testing.T) {
	t.Parallel()
	const commit, theirs = "git commit -qam same", "git commit -q --allow-empty -m later"
	for name, c := range map[string]struct {
		setup, script, ran, since string
		state                     State
		words                     string
	}{
		"the same commit":       {withStart, commit, "", commit, NotLanded, ""},
		"the same first commit": {unborn, commit, "", commit, NotLanded, ""},
		"a commit on top":       {withStart, commit, commit, theirs, Landed, `"same" on main`},
		"left the branch":       {withStart, commit, commit, "git checkout -qb other HEAD~", Landed, "on main"},
		"left it before":        {withStart, commit, "", "git checkout -qb other", Unclear, "now on other"},
		"reset ours":            {withStart, commit, commit, "git reset -q HEAD~", Unclear, "not on main now"},
		"amended ours":          {withStart, commit, commit, "git commit -q --amend -m better", Unclear, "not on main now"},
		"amended the one below": {withStart, commit, "", "git commit -q --amend -m better", Unclear, "main has moved"},
		"ours would amend":      {withStart, commit + " --amend", "", theirs, Unclear, "would rewrite"},
		"expired the reflog":    {withStart, commit, commit, "git reflog expire --expire=all --all; " + theirs, Unclear, "main has moved"},
		"no reflog, nothing":    {withStart + noReflogs, commit, "", "", NotLanded, ""},
		"no reflog, ours":       {withStart + noReflogs, commit, commit, "", Unclear, "switched off"},
		"no reflog, theirs":     {withStart + noReflogs, commit, "", commit, Unclear, "switched off"},
		"one of two":            {withStart, commit + "; " + theirs, commit, theirs, Unclear, "of the command's 2 commits"},
		"only the append":       {withStart, "echo a >> f && " + commit, "echo a >> f", "", Unclear, "the commit was not made"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			work := newCheckout(t, c.setup)
			plan := work.plan(c.script)
			work.run(c.ran, plan.Env()...)
			work.run(c.since)
			work.expect(plan, c.state, c.words)
		})
	}
}

// killed runs a commit that a hook ends with SIGKILL.
func killed(t *testing.T, setup, script string) (checkout, *Plan) {
	c := newCheckout(t, setup)
	plan := c.plan(script)
	if output, err := c.try(script, plan.Env()...); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("not killed: %v\n%s", err, output)
	}
	c.run("rm -r .git/hooks")
	return c, plan
}

func TestKilledInsideGit(t *testing.T) {
	t.Parallel()
	t.Run("holding the index", func(t *testing.T) {
		c, plan := killed(t, withStart+hook("pre-commit", "kill -9 0"), "git commit -am ours")
		c.expect(plan, Unclear, "the commit was not made", ".git/index.lock", "delete it")
		c.run("rm .git/index.lock")
		c.expect(plan, NotLanded)
	})
	t.Run("holding the branch", func(t *testing.T) {
		c, plan := killed(t, withStart+hook("reference-transaction", `[ $1 != prepared ] || kill -9 0`), "git add f; git commit -m ours")
		c.expect(plan, Unclear, "refs/heads/main.lock")
	})
	t.Run("before the index is saved", func(t *testing.T) {
		c, plan := killed(t, withStart+hook("reference-transaction", `[ $1 != committed ] || kill -9 0`), "git commit -am ours")
		c.expect(plan, Landed, `"ours"`, "index.lock")
	})
	t.Run("just after", func(t *testing.T) {
		c, plan := killed(t, withStart+hook("post-commit", "kill -9 0"), "git commit -am ours")
		c.expect(plan, Landed, `"ours"`)
	})
	t.Run("after a hook's stash", func(t *testing.T) {
		c, plan := killed(t, withStart+hook("pre-commit", "git stash -q; git stash pop -q; kill -9 0"), "git add f; git commit -m ours")
		c.expect(plan, NotLanded)
	})
}

// No hook runs between the two writes, so the test puts the branch's file back as such a kill leaves it.
func TestKilledBetweenReflogAndBranch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setup, undo string }{
		{withStart + "git add f; cp .git/refs/heads/main ../was", "cp ../was .git/refs/heads/main"},
		{unborn, "rm .git/refs/heads/main"},
	} {
		const script = "git commit -m ours"
		work := newCheckout(t, c.setup)
		plan := work.plan(script)
		work.run(script+"; "+c.undo, plan.Env()...)
		work.expect(plan, NotLanded)
		work.run(script, plan.Env()...)
		work.expect(plan, Landed)
	}
}

func TestAnEarlierTryIsNotThisOne(t *testing.T) {
	t.Parallel()
	const script = "git commit --allow-empty -m ours"
	c := newCheckout(t, withStart)
	c.run(script, c.plan(script).Env()...)
	c.expect(c.plan(script), NotLanded)
}

func TestAnotherRepositoryIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, since, words string }{
		"set up again": {withStart, "rm -rf .git\n" + withStart, "a different repository"},
		"both unborn":  {unborn, "mv .git ../old\n" + unborn, "a different repository"},
		"a clone":      {withStart, "git clone -q . ../clone; rm -rf .git; mv ../clone/.git .", "put the original back"},
		"the parent's": {withStart, "mv .git ..", "a different repository"},
		"none":         {withStart, "rm -rf .git", "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			work := newCheckout(t, c.setup)
			plan := work.plan("git commit -am ours")
			work.run(c.since)
			work.expectError(plan, c.words)
		})
	}
}

func TestCommitsThatCannotBeTraced(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, withStart+"mkdir d\n"+hook("post-commit", "true"))
	for _, script := range []string{
		"env -i git commit -am x", "unset GIT_REFLOG_ACTION; git commit -am x", "sudo git commit -am x", "export -n GIT_REFLOG_ACTION; git commit -am x",
		"git --git-dir=.git commit -am x", "cd d && git init && git commit -m x", "git checkout -b x && git commit -am x", "git commit -am x && git push",
		"git commit -am x; git commit -am y", "while git commit -am x; do :; done", "git merge x",
	} {
		if plan := c.planOrNil(script); plan != nil {
			t.Errorf("%q has the plan %+v", script, plan)
		}
	}
}

func TestOurOwnGitVariablesAreIgnored(t *testing.T) {
	c := newCheckout(t, withStart)
	t.Setenv("GIT_DIR", t.TempDir())
	c.expect(c.plan("git commit -am x"), NotLanded)
}

func TestOnlyACommitNeedsGit(t *testing.T) {
	c := newCheckout(t, withStart)
	t.Setenv("PATH", "")
	c.expect(c.plan("git add -A; echo a >> f"), NotLanded)
}
