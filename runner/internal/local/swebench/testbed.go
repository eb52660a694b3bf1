package swebench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

const (
	exportTime = 10 * time.Minute
	// activation is read by each of the agent's shells, as BASH_ENV.
	activation = "/.surehand/testbed.sh"
)

// enterTestbed follows a line that sets base. An image that was built for the instance is at the base, or at the
// commit in which the harness keeps what installing changed.
const enterTestbed = `set -eo pipefail
git config --global --add safe.directory /testbed
cd /testbed && git cat-file -e "$base^{commit}" ||
	{ echo "it needs a git repository at /testbed that has the commit $base" >&2; exit 1; }
built_for_base() { [[ $(git rev-parse HEAD) == "$base" || $(git log -1 --format='%P %s') == "$base SWE-bench" ]]; }
`

// exportTestbed prints a bundle of one commit with no parent. Its files are those to which the harness will apply
// the patch, and its id is the same each time, so that a later leg's saves fit.
const exportTestbed = `tree=$base^{tree}
if built_for_base; then git add --all && tree=$(git write-tree); fi
export GIT_{AUTHOR,COMMITTER}_{NAME=Surehand,EMAIL=surehand@example.com,DATE='@1 +0000'}
commit=$(git commit-tree -m Base "$tree")
git update-ref refs/heads/surehand-base "$commit"
git bundle create - surehand-base
`

// replaceTestbed is the task's setup. The workspace gets what was built, and then stands in for /testbed, to which
// the installed package points and whose history may hold the fix.
const replaceTestbed = `if built_for_base; then
	{
		git ls-files -z --others --ignored --exclude-standard --directory
		git -C ` + container.Workspace + ` ls-files -z --stage | sed -zn 's/^160000 [^\t]*\t//p'
	} | tar -c --exclude=.git --null -T - | tar -x --no-same-owner -C ` + container.Workspace + `
fi
cd / && rm -rf /testbed && ln -s ` + container.Workspace + ` /testbed
if [[ -d /opt/miniconda3/envs/testbed ]]; then
	echo 'unset BASH_ENV; source /opt/miniconda3/bin/activate; conda activate testbed' >` + activation + `
fi
`

func (i Instance) script(body string) string { return "base=" + i.Base + "\n" + enterTestbed + body }

// checkOut makes dir a repository of the instance's base alone. The image's own .git is read only in a container.
func (i Instance) checkOut(ctx context.Context, image, dir string, log io.Writer) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if _, err := git(ctx, dir, nil, "init", "-q", "--template="); err != nil {
		return err
	}
	box, err := container.Start(ctx, container.Spec{Image: image, Source: dir, Progress: func(line string) { fmt.Fprintln(log, line) }})
	if err != nil {
		return err
	}
	defer box.Close()
	bundle, err := os.Create(dir + "/.git/base.bundle")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, exportTime)
	defer cancel()
	if err := errors.Join(box.Output(ctx, i.script(exportTestbed), bundle), bundle.Close()); err != nil {
		return fmt.Errorf("the image %s cannot be used: %w", image, err)
	}
	_, err = git(ctx, dir, nil, "fetch", "-q", "--update-head-ok", bundle.Name(), "surehand-base:refs/heads/master")
	return err
}

// git ignores the user's own settings and variables, which could change a branch's name or a patch.
func git(ctx context.Context, dir string, stdin []byte, args ...string) (string, error) {
	return gitcli.Git{Dir: dir, Options: []string{"-c", "init.defaultBranch=master", "-c", "maintenance.auto=false"},
		Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}.Output(ctx, bytes.NewReader(stdin), args...)
}
