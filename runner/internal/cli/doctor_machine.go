package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/httptool"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

// examineGit also returns the checkout, or "" if there is none.
func examineGit(ctx context.Context, workspace string) (string, []Finding) {
	noTree := Finding{"tree", unchecked, "That needs git and a repository.", "See to git first."}
	checkout, checkoutErr := findCheckout(workspace)
	version, err := askGit(ctx, "", "version")
	if err != nil {
		return checkout, []Finding{{"git", failed, "git does not run.", "Install git, and put it on the PATH."}, noTree}
	}
	if checkoutErr != nil {
		return "", []Finding{findingOf("git", failed, checkoutErr), noTree}
	}
	changes, err := askGit(ctx, checkout, "status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return checkout, []Finding{{"git", failed, "git cannot read the repository: " + err.Error(), "Make `git status` work in " + checkout + "."}, noTree}
	}
	git := Finding{"git", fine, version + ", in " + checkout + ".", ""}
	if _, err := askGit(ctx, checkout, "rev-parse", "--verify", "HEAD"); err != nil {
		git = Finding{"git", warning, "The repository has no commit yet.", "Commit your files, so that a change has a base."}
	}
	if changes == "" {
		return checkout, []Finding{git, {"tree", fine, "Nothing is uncommitted.", ""}}
	}
	return checkout, []Finding{git, {"tree", warning,
		fmt.Sprintf("Uncommitted paths: %d. A task here takes them as its base, and one on GitHub does not see them.", strings.Count(changes, "\n")+1),
		"Commit or stash them. `git status` lists them."}}
}

func examineConfig(settings config.Config, loadErr error) Finding {
	if loadErr != nil {
		return findingOf("config", failed, loadErr)
	}
	if _, err := httptool.Declared(settings, os.Getenv); err != nil {
		return Finding{"config", failed, err.Error() + ".", "Set the secret, or take what needs it out of the config."}
	}
	if settings.Accept == "" {
		return Finding{"config", warning, "There is no check, so every outcome is \"not checked\".",
			"Set `accept` in " + config.Path + ", which `surehand init` writes."}
	}
	return Finding{"config", fine, "It is valid, and has a check.", ""}
}

func examineEngine(ctx context.Context, image string) Finding {
	err := container.Ready(ctx)
	switch {
	case err == nil:
		return Finding{"engine", fine, "A container engine answers.", ""}
	case image == "" || image == config.Host:
		f := findingOf("engine", warning, err)
		f.Text = "Tasks here can run only unsandboxed: " + f.Text
		return f
	}
	return findingOf("engine", failed, fmt.Errorf("the config names the image %s, but %w", image, err))
}

func examineKeys(ctx context.Context, file keys.File, settings config.Config) []Finding {
	findings := checkKeys(ctx, file, settings.Models)
	pool, err := launch.Models(settings, "", file.Env())
	if err != nil {
		return append(findings, Finding{"keys", failed, err.Error() + ".", addKeyAdvice})
	}
	if pool.Subscribed() {
		findings = append(findings, Finding{"keys", unchecked, model.SubscriptionVariable + " is set, and only Claude Code may use it.", "Run a task to try it."})
	}
	if len(findings) == 0 {
		return []Finding{{"keys", unchecked, "No key is set, and the config names a server that may need none.", "Send it a request with `surehand init --try --model PROVIDER/NAME`."}}
	}
	return findings
}

func examineExposures(ctx context.Context, file keys.File, checkout string) (findings []Finding) {
	exposures := file.Exposures()
	if checkout != "" {
		inIndex, err := file.InIndex(ctx, checkout)
		if err != nil {
			findings = append(findings, Finding{"keys", unchecked, err.Error(), "See to git first."})
		}
		exposures = append(exposures, inIndex...)
	}
	for _, exposure := range exposures {
		findings = append(findings, Finding{"keys", failed, exposure.What, exposure.Fix})
	}
	return findings
}
