// Package verify runs setup, the baseline and the check, and measures the change that is checked.
package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/state"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// Setup runs the config's setup commands, in the agent's sandbox and in each copy.
type Setup struct {
	*state.Shared
	// Conflicted means that the base has conflict markers, on which setup may fail. Failure then tells the agent how.
	Conflicted bool
	Failure    string
	// marked lists the base's files with conflict markers.
	marked []string
}

// SetUpAgent sets up the agent's sandbox. The first time, it learns which hosts that takes.
func (s *Setup) SetUpAgent(ctx context.Context) error {
	first := s.Journal.SetupHosts == nil
	if !first && s.Workspace.Traits().InPlace {
		return restoreExports(ctx, s.StateDir, s.Sandbox()) // it has been done here
	}
	policy := s.WorkPolicy()
	policy.Open = first // when nothing but the trusted base has run
	s.Network.SetPolicy(policy)
	command, ran, err := s.setUp(ctx, s.Sandbox(), s.Clock.Deadline)
	if err != nil {
		return err
	}
	if command != "" && s.Conflicted {
		remaining := s.Config.Setup[slices.Index(s.Config.Setup, command):] // those after it never ran
		s.Failure = s.Redact.Replace(fmt.Sprintf("The setup command `%s` %s in this sandbox, perhaps because of the conflicts. It printed:\n%s\n\n"+
			"Once they are resolved, finish the setup yourself:\n%s", command, Ending(ran), Tail(ran.Output), strings.Join(remaining, "\n")))
		return nil
	}
	if command != "" {
		return result.Cannot("The setup command `%s` %s. Set `setup` or `image` in %s. It printed:\n%s", command, Ending(ran), config.Path, Tail(ran.Output))
	}
	if first {
		s.keepSetupHosts()
	}
	return nil
}

func (s *Setup) keepSetupHosts() {
	s.Journal.Note(journal.Note{SetupHosts: append([]string{}, s.Network.Used()...)})
}

// setUp returns the first setup command that failed, or "". Either way, what runs in box after it is not root.
func (s *Setup) setUp(ctx context.Context, box *workspace.Sandbox, deadline time.Time) (failed string, _ process.Result, err error) {
	var ran worker.SetUp
	var exports []process.Exports
	for _, command := range s.Config.Setup {
		s.Progress.Stage("Setup: %s", command)
		ran, err = box.SetUp(ctx, process.Command{Script: command, Timeout: max(0, time.Until(deadline)), Live: s.Progress.Live()})
		if err != nil {
			return command, ran.Result, err
		}
		exports = append(exports, ran.Exports)
		if ran.ExitCode != 0 || ran.TimedOut {
			failed = command
			break
		}
	}
	if box == s.Sandbox() && s.Workspace.Traits().InPlace {
		return failed, ran.Result, keepExports(s.StateDir, exports)
	}
	if s.Config.User == config.Root {
		return failed, ran.Result, nil
	}
	err = box.LeaveRoot(ctx)
	if err != nil && ctx.Err() == nil {
		err = result.Cannot("The sandbox could not change to an ordinary user: %v. `user: root` in %s does without one.", err, config.Path)
	}
	return failed, ran.Result, err
}

// WorkPolicy is what the network allows once setup's hosts are known.
func (s *Setup) WorkPolicy() netgate.Policy {
	return netgate.Policy{Read: slices.Concat(s.Config.Network.Read, s.Journal.SetupHosts), Effect: s.Config.Network.Effect}
}

// Ending words how a command failed.
func Ending(ran process.Result) string {
	if ran.TimedOut {
		return "ran out of time (budget.minutes)"
	}
	return fmt.Sprintf("failed with exit code %d", ran.ExitCode)
}

const tailBytes = 2000

// Tail is as much of a command's output as is shown.
func Tail(output string) string { return text.TrimmedTail(output, tailBytes) }

const exportsVersion = "exports/v1"

// storedExports is what each setup command exported in a person's checkout, where setup runs only once.
type storedExports struct {
	Version  string            `json:"version"`
	Commands []process.Exports `json:"commands"`
}

func exportsFile(stateDir string) string { return filepath.Join(stateDir, "exports.json") }

func keepExports(stateDir string, exports []process.Exports) error {
	if len(exports) == 0 {
		return nil
	}
	content, err := json.Marshal(storedExports{exportsVersion, exports})
	if err != nil {
		return err
	}
	return files.Write(exportsFile(stateDir), content)
}

func restoreExports(ctx context.Context, stateDir string, box *workspace.Sandbox) error {
	var stored storedExports
	content, err := os.ReadFile(exportsFile(stateDir))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err != nil {
		return fmt.Errorf("cannot read what setup exported: %w", err)
	}
	if stored.Version != exportsVersion {
		return result.Cannot("%s has the version %.40q, and this Surehand reads %s. Upgrade Surehand.", exportsFile(stateDir), stored.Version, exportsVersion)
	}
	for _, exports := range stored.Commands {
		if err := box.Adopt(ctx, exports); err != nil {
			return err
		}
	}
	return nil
}
