package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
)

const maxWait = 48 * time.Hour

// legFlags are those that may differ from leg to leg.
type legFlags struct {
	Accept  string        `placeholder:"CMD" help:"A command that must succeed on the result. Without one the outcome is \"not checked\"."`
	Model   string        `placeholder:"PROVIDER/NAME" help:"The model. By default, those in the config, or one for each key that is set."`
	Runtime string        `placeholder:"NAME" help:"The agent: builtin, claude-code, codex or opencode."`
	Preset  string        `placeholder:"NAME" help:"cheap, default, thorough or strict: the models, budget and stages."`
	Source  string        `placeholder:"PROVIDER" help:"Use only this provider's models. On a resume, \"all\" lifts that."`
	BaseURL string        `placeholder:"URL" help:"The model server's address. It gets the model's key."`
	Budget  *float64      `placeholder:"USD" help:"The most that the whole task may cost (budget.task_usd)."`
	Wait    time.Duration `placeholder:"30m" help:"When every model is at a limit, wait up to this long in all."`
	Record  string        `placeholder:"FILE" xor:"tape" help:"Save the model's replies, for --replay."`
	Replay  string        `placeholder:"FILE" xor:"tape" help:"Take the model's replies from a recording, and run its commands. Needs no key."`
	Config  string        `placeholder:"FILE" help:"Read this instead of .github/surehand.yml."`
	JSON    bool          `help:"Print the result as JSON."`
}

func (f legFlags) settings() config.Config {
	flags := config.Config{Accept: strings.TrimSpace(f.Accept), Preset: strings.ToLower(strings.TrimSpace(f.Preset))}
	flags.Runtime = strings.ToLower(strings.TrimSpace(f.Runtime))
	if f.Model != "" || f.BaseURL != "" {
		flags.Models = []config.Model{{Model: strings.TrimSpace(f.Model), BaseURL: strings.TrimSpace(f.BaseURL)}}
	}
	if f.Budget != nil {
		flags.Budget.TaskUSD = *f.Budget
	}
	return flags
}

// apply sets what is no part of the config. Source and recordings last from leg to leg, so that a resume spends no money unasked.
func (f legFlags) apply(o *launch.Options) (err error) {
	if o.Wait = f.Wait; f.Wait < 0 || f.Wait > maxWait {
		return fmt.Errorf("--wait must be from 0 to %gh, as in --wait 30m", maxWait.Hours())
	}
	if f.Budget != nil && !(*f.Budget > 0) {
		return errors.New("--budget must be above zero, as in --budget 2.50")
	}
	spec := &o.Spec
	if source := strings.ToLower(strings.TrimSpace(f.Source)); source != "" || f.Model != "" {
		if spec.Source, spec.Replay = source, ""; source == "all" {
			spec.Source = ""
		}
	}
	if f.Replay != "" {
		spec.Record = ""
		spec.Replay, err = filepath.Abs(f.Replay)
	}
	if f.Record != "" {
		spec.Replay = ""
		spec.Record, err = filepath.Abs(f.Record)
	}
	return err
}

type workspaceFlag struct {
	Workspace string `placeholder:"DIR" default:"." help:"A folder in the git repository to work on."`
}

// configFlags say which settings a command looks at.
type configFlags struct {
	Config string `placeholder:"FILE" help:"Read this instead of .github/surehand.yml."`
	workspaceFlag
}

// load also works outside a repository, where the other layers still apply.
func (f configFlags) load() (config.Config, error) {
	checkout, err := findCheckout(f.Workspace)
	if err != nil && f.Workspace != "." {
		return config.Config{}, fault.Usage(err)
	}
	settings, err := loadSettings(config.Config{}, checkout, f.Config)
	if err != nil {
		return settings, fault.Usage(err)
	}
	return settings, nil
}
