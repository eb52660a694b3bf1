package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/text"
)

// The states of a finding.
const (
	fine      = "ok"
	warning   = "warning"
	failed    = "FAIL"
	unchecked = "not checked"
)

// Finding is a line of `doctor`.
type Finding struct{ Check, State, Text, Fix string }

type doctorCommand struct {
	workspaceFlag
	origin Origin
}

func (c *doctorCommand) Run(ctx context.Context, stdout io.Writer) error {
	file, keysErr := keys.Read()
	checkout, gitFindings := examineGit(ctx, c.Workspace)
	settings, configErr := settingsAnywhere(config.Config{}, checkout)
	findings := append(gitFindings, examineConfig(settings, configErr), examineEngine(ctx, settings.Image))
	switch {
	case keysErr != nil:
		findings = append(findings, findingOf("keys", failed, keysErr))
	case configErr != nil:
		findings = append(findings, Finding{"keys", unchecked, "The config says where each key may be sent.", "Correct the config first."})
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
	findings = append(findings, c.origin.Examine(ctx, origin, keysServe)...)

	printFindings(stdout, findings, file.Redact)
	count := map[string]int{}
	for _, f := range findings {
		count[f.State]++
	}
	fmt.Fprintf(stdout, "\n%d ok, %d failed, %d with a warning, %d not checked.\n", count[fine], count[failed], count[warning], count[unchecked])
	if count[failed] > 0 {
		return errReported
	}
	return nil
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

func printFindings(stdout io.Writer, findings []Finding, redact func(string) string) {
	for _, f := range findings {
		fmt.Fprintf(stdout, "%-12s %-14s %s\n", f.State, f.Check, text.OneLine(redact(f.Text), 600))
		if f.Fix != "" {
			fmt.Fprintf(stdout, "%27s Fix: %s\n", "", text.OneLine(redact(f.Fix), 600))
		}
	}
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
