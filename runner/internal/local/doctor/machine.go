package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/httptool"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

// examineGit also returns the checkout, or "" if there is none.
func examineGit(ctx context.Context, workspace string) (string, []Finding) {
	noTree := Finding{"tree", Unchecked, "That needs git and a repository.", "See to git first."}
	checkout, checkoutErr := local.FindCheckout(workspace)
	version, err := askGit(ctx, "", "version")
	if err != nil {
		return checkout, []Finding{{"git", Failed, "git does not run.", "Install git, and put it on the PATH."}, noTree}
	}
	if checkoutErr != nil {
		return "", []Finding{findingOf("git", Failed, checkoutErr), noTree}
	}
	changes, err := askGit(ctx, checkout, "status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return checkout, []Finding{{"git", Failed, "git cannot read the repository: " + err.Error(), "Make `git status` work in " + checkout + "."}, noTree}
	}
	git := Finding{"git", Fine, version + ", in " + checkout + ".", ""}
	if _, err := askGit(ctx, checkout, "rev-parse", "--verify", "HEAD"); err != nil {
		git = Finding{"git", Warning, "The repository has no commit yet.", "Commit your files, so that a change has a base."}
	}
	if changes == "" {
		return checkout, []Finding{git, {"tree", Fine, "Nothing is uncommitted.", ""}}
	}
	return checkout, []Finding{git, {"tree", Warning,
		fmt.Sprintf("Uncommitted paths: %d. A task here takes them as its base, and one on GitHub does not see them.", strings.Count(changes, "\n")+1),
		"Commit or stash them. `git status` lists them."}}
}

func examineConfig(settings config.Config, loadErr error) Finding {
	if loadErr != nil {
		return findingOf("config", Failed, loadErr)
	}
	if _, err := httptool.Declared(settings, os.Getenv); err != nil {
		return Finding{"config", Failed, err.Error() + ".", "Set the secret, or take what needs it out of the config."}
	}
	if settings.Accept == "" {
		return Finding{"config", Warning, "There is no check, so every outcome is \"not checked\".",
			"Set `accept` in " + config.Path + ", which `surehand init` writes."}
	}
	return Finding{"config", Fine, "It is valid, and has a check.", ""}
}

func examineEngine(ctx context.Context, image string) Finding {
	err := container.Ready(ctx)
	switch {
	case err == nil:
		return Finding{"engine", Fine, "A container engine answers.", ""}
	case image == "" || image == config.Host:
		f := findingOf("engine", Warning, err)
		f.Text = "Tasks here can run only unsandboxed: " + f.Text
		return f
	}
	return findingOf("engine", Failed, fmt.Errorf("the config names the image %s, but %w", image, err))
}
