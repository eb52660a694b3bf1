package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// repository is a working tree in which the command commits.
type repository struct {
	Dir    string `json:"dir"`
	GitDir string `json:"git_dir"`
	// Identity tells the git folder from another at the same path, even a clone with the same commits.
	Identity string `json:"identity"`
	// Branch is a full ref, and empty when HEAD is detached. Head is empty before the first commit.
	Branch  string `json:"branch,omitempty"`
	Head    string `json:"head,omitempty"`
	Commits int    `json:"commits"`
	Amends  bool   `json:"amends,omitempty"`

	commonDir, postCommitHook string
}

func inspect(ctx context.Context, dir string) (repository, error) {
	paths, err := git(ctx, dir, "rev-parse", "--git-dir", "--git-common-dir", "--git-path", "hooks/post-commit")
	if err != nil || len(paths) != 3 {
		return repository{}, cmp.Or(err, errors.New("git does not say where its folder is"))
	}
	for i, path := range paths {
		paths[i] = files.Resolve(files.Within(dir, path))
	}
	r := repository{Dir: dir, GitDir: paths[0], commonDir: paths[1], postCommitHook: paths[2]}
	r.Identity, err = identity(r.commonDir)
	if err != nil {
		return r, err
	}
	r.Branch, err = gitLine(ctx, dir, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return r, err
	}
	r.Head, err = commitAt(ctx, dir, "HEAD")
	return r, err
}

func (p *Plan) expectCommit(ctx context.Context, step shell.Step) error {
	found, err := inspect(ctx, files.Resolve(step.Path))
	if err != nil {
		return err
	}
	at := slices.IndexFunc(p.Repositories, func(r repository) bool { return r.GitDir == found.GitDir })
	if at < 0 {
		at, p.Repositories = len(p.Repositories), append(p.Repositories, found)
	} else if _, err := os.Stat(found.postCommitHook); err == nil {
		return errors.New("a commit that the hook makes would be counted as the command's next")
	}
	r := &p.Repositories[at]
	r.Commits, r.Amends = r.Commits+1, r.Amends || step.Kind == shell.Amend
	return nil
}

func (r repository) settle(ctx context.Context, tag string) (Finding, error) {
	now, err := r.reopen(ctx)
	if err != nil {
		return Finding{}, err
	}
	history, err := r.historySince(ctx, now)
	if err != nil {
		return Finding{}, err
	}
	finding := r.judge(now, history, tag)
	if locks := now.locks(); len(locks) > 0 {
		finding.Text += fmt.Sprintf(", and git left %s behind. Git cannot commit while that is there: make sure that no git is running, and delete it",
			strings.Join(locks, " and "))
		if finding.State == NotLanded {
			finding.State = Unclear // running the command again would fail, and the lock may be a person's
		}
	}
	return finding, nil
}

// reopen refuses any repository but the one that was recorded.
func (r repository) reopen(ctx context.Context) (repository, error) {
	const fix = "put the original back at that path and resume, or start a new task"
	now, err := inspect(ctx, r.Dir)
	if err != nil {
		return now, cmp.Or(ctx.Err(), fmt.Errorf("the repository at %s, where a commit was interrupted, cannot be read (%w): %s", r.Dir, err, fix))
	}
	same := now.GitDir == r.GitDir && now.Identity == r.Identity
	if same && r.Head != "" {
		head, err := commitAt(ctx, r.Dir, r.Head)
		if err != nil {
			return now, err
		}
		same = head != ""
	}
	if !same {
		return now, fmt.Errorf("%s holds a different repository from the one where a commit was interrupted (was it cloned, copied or set up again?): %s", r.Dir, fix)
	}
	return now, nil
}

func (r repository) locks() []string {
	locks := []string{filepath.Join(r.GitDir, "index.lock"), filepath.Join(r.GitDir, "HEAD.lock"),
		filepath.Join(r.commonDir, "reftable", "tables.list.lock")}
	if r.Branch != "" {
		locks = append(locks, filepath.Join(r.commonDir, r.Branch+".lock"))
	}
	return slices.DeleteFunc(locks, func(lock string) bool {
		_, err := os.Lstat(lock)
		return err != nil
	})
}
