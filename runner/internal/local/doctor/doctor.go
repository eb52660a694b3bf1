// Package doctor examines this machine, and says what to fix.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// The states of a finding.
const (
	Fine      = "ok"
	Warning   = "warning"
	Failed    = "FAIL"
	Unchecked = "not checked"
)

// Finding is a line of `doctor`.
type Finding struct{ Check, State, Text, Fix string }

// OnOrigin examines the repository's remote. serve tells whether key variables serve a config's models.
type OnOrigin func(ctx context.Context, remote string, serve func(settings config.Config, variables []string) error) []Finding

// Examine makes every check for the checkout that dir is in. A finding may quote a key, which redact hides.
func Examine(ctx context.Context, dir string, onOrigin OnOrigin) (findings []Finding, redact func(string) string) {
	file, keysErr := keys.Read()
	checkout, gitFindings := examineGit(ctx, dir)
	settings, configErr := local.SettingsAnywhere(config.Config{}, checkout)
	findings = append(gitFindings, examineConfig(settings, configErr), examineEngine(ctx, settings.Image))
	switch {
	case keysErr != nil:
		findings = append(findings, findingOf("keys", Failed, keysErr))
	case configErr != nil:
		findings = append(findings, Finding{"keys", Unchecked, "The config says where each key may be sent.", "Correct the config first."})
	default:
		findings = append(findings, examineKeys(ctx, file, settings)...)
	}
	if configErr == nil {
		findings = append(findings, examineServers(ctx, settings)...)
	}
	findings = append(findings, examineExposures(ctx, file, checkout)...)
	origin := ""
	if checkout != "" {
		origin, _ = askGit(ctx, checkout, "remote", "get-url", "origin") // without one, GitHub's half says so
	}
	if onOrigin != nil {
		findings = append(findings, onOrigin(ctx, origin, keysServe)...)
	}
	return findings, file.Redact
}

// keysServe says why a task would find no model if these variables, and no others, held keys.
func keysServe(settings config.Config, variables []string) error {
	_, err := launch.Models(settings, "", model.Env{Names: variables, Get: func(name string) string {
		if _, isKey := model.KeySourceNamed(name); (isKey || name == model.SubscriptionVariable) && slices.Contains(variables, name) {
			return name
		}
		return ""
	}})
	return err
}

func findingOf(check, state string, err error) Finding {
	cause, fix := fault.CauseAndFix(err)
	if fix == "" {
		return Finding{check, state, cause, "Correct that, and run `surehand doctor` again."}
	}
	return Finding{check, state, cause + ".", strings.ToUpper(fix[:1]) + fix[1:]}
}

// askGit returns git's output, or an error in git's own words.
func askGit(ctx context.Context, dir string, args ...string) (string, error) {
	var output strings.Builder
	git := gitcli.Git{Dir: dir, Options: []string{"--no-optional-locks", "-c", "core.fsmonitor=false"}}
	if stderr, err := git.Stream(ctx, nil, &output, args...); err != nil {
		return "", fmt.Errorf("%w: %s", errors.Unwrap(err), stderr)
	}
	return strings.TrimSpace(output.String()), nil
}
