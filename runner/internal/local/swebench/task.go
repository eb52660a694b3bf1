package swebench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

const request = "Resolve this issue by changing the repository. Its dependencies are installed.\n\n"

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:6])
}

// options gives the instance the same task each time that the batch is run, so that the ledger carries it on.
func (b *Batch) options(i Instance) launch.Options {
	o, given := b.Options, b.Options.Spec.Config
	o.Task = digest(b.Output, i.ID, i.Base, i.Statement)
	o.Checkout, o.Spec.Brief = filepath.Join(b.dir(), o.Task), task.Framing(request).Then(task.Says(task.Request, "", i.Statement))
	// The script is in a variable, since the log shows each setup command.
	env := map[string]string{"BASH_ENV": activation, "REPLACE_TESTBED": strings.ReplaceAll(i.script(replaceTestbed), "$", `\$`)}
	// Hosts, tools and MCP servers are left out: through any of them the agent could look up the fix.
	o.Spec.Config = config.Config{Env: env}.Over(config.Config{
		Models: given.Models, Runtime: given.Runtime, Budget: given.Budget, Preset: given.Preset, Presets: given.Presets,
		Controls: given.Controls, Env: given.Env, Image: cmp.Or(b.Image, i.officialImage()), Setup: []string{`eval "$REPLACE_TESTBED"`},
		User: cmp.Or(given.User, config.Root), // as in the harness, which grades the patch
	})
	return o
}

// attempt takes the instance's task as far as it goes. An error stops the batch, and a broken instance is none.
func (b *Batch) attempt(ctx, going context.Context, i Instance) (p prediction, err error) {
	o := b.options(i)
	p = prediction{ID: i.ID, Model: "surehand/" + b.Model, Schema: predictionVersion, Task: o.Task}
	if i.Fault != nil {
		p.Reason = i.Fault.Error()
		return p, nil
	}
	outcome, err := local.RecordedResult(o.Task)
	if err != nil {
		return p, err
	}
	p.Used = outcome.Used
	defer os.RemoveAll(o.Checkout)
	if err := i.checkOut(going, o.Spec.Config.Image, o.Checkout, o.Log); err != nil {
		p.Reason = cmp.Or(context.Cause(going), err).Error()
		return p, nil
	}
	if !finished(outcome) {
		outcome, err = runLeg(ctx, going, o)
		if err != nil {
			return p, err
		}
	}
	err = p.conclude(context.WithoutCancel(ctx), outcome, o.Checkout)
	return p, err
}

// conclude takes the task's outcome and patch. A patch that cannot be used is this instance's fault alone.
func (p *prediction) conclude(ctx context.Context, outcome *result.Result, checkout string) (err error) {
	p.Used, p.Finished, p.Reason = outcome.Used, finished(outcome), outcome.Reason
	p.Patch, err = readPatch(ctx, outcome.Patch, checkout)
	if err != nil {
		p.Finished, p.Reason = false, err.Error()
	}
	if outcome.Ended == result.Limit && !finished(outcome) {
		return fmt.Errorf("%s met a limit that the rest would meet too", p.ID)
	}
	return nil
}

// runLeg pauses after its step when going ends, so that no paid reply is lost.
func runLeg(ctx, going context.Context, o launch.Options) (*result.Result, error) {
	pause := make(chan string, 1)
	defer context.AfterFunc(going, func() { pause <- "The batch was stopped." })()
	o.Pause = pause
	leg, release, err := launch.Disposable(o)
	if err != nil {
		return nil, err
	}
	defer release()
	outcome, _ := leg.Run(ctx)
	return outcome, nil
}

// finished tells an agent that has had its chance from one that was cut short.
func finished(r *result.Result) bool {
	return r.Ended == result.Clean || r.Used.Requests > 0 && r.Exhausted
}

const maxPatchBytes = 4 << 20

// readPatch returns a task's patch as text that JSON can hold. One that is not UTF-8 is written again in git's binary form.
func readPatch(ctx context.Context, file, checkout string) (string, error) {
	if file == "" {
		return "", nil
	}
	patch, whole, err := files.Whole(file, maxPatchBytes)
	switch {
	case err != nil:
		return "", err
	case !whole:
		return "", fmt.Errorf("the patch is over %d MiB, so it is only in %s", maxPatchBytes>>20, file)
	case utf8.Valid(patch):
		return string(patch), nil
	}
	if err := errors.Join(os.MkdirAll(checkout+"/.git/info", 0o700), os.WriteFile(checkout+"/.git/info/attributes", []byte("* -diff\n"), 0o600)); err != nil {
		return "", err
	}
	if _, err := git(ctx, checkout, nil, "read-tree", "HEAD"); err != nil {
		return "", err
	}
	if _, err := git(ctx, checkout, patch, "apply", "--cached"); err != nil {
		return "", err
	}
	return git(ctx, checkout, nil, "diff-index", "--cached", "--patch", "--binary", "HEAD")
}
