package local

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
)

// Choices are what a person or a program may choose anew for each leg. Errors name them as flags.
type Choices struct {
	Accept, Model, Runtime, Preset, Source, BaseURL string
	Budget                                          *float64
	Wait                                            time.Duration
	// Record, Replay and Config are paths.
	Record, Replay, Config string
}

const maxWait = 48 * time.Hour

func (c Choices) settings() config.Config {
	flags := config.Config{Accept: strings.TrimSpace(c.Accept), Preset: strings.ToLower(strings.TrimSpace(c.Preset))}
	flags.Runtime = strings.ToLower(strings.TrimSpace(c.Runtime))
	if c.Model != "" || c.BaseURL != "" {
		flags.Models = []config.Model{{Model: strings.TrimSpace(c.Model), BaseURL: strings.TrimSpace(c.BaseURL)}}
	}
	if c.Budget != nil {
		flags.Budget.TaskUSD = *c.Budget
	}
	return flags
}

// apply sets what is no part of the config. Source and recordings last from leg to leg, so that a resume spends no money unasked.
func (c Choices) apply(o *launch.Options) (err error) {
	o.Wait = c.Wait
	if c.Wait < 0 || c.Wait > maxWait {
		return fmt.Errorf("--wait must be from 0 to %gh, as in --wait 30m", maxWait.Hours())
	}
	if c.Budget != nil && !(*c.Budget > 0) {
		return errors.New("--budget must be above zero, as in --budget 2.50")
	}
	spec := &o.Spec
	if source := strings.ToLower(strings.TrimSpace(c.Source)); source != "" || c.Model != "" {
		spec.Source, spec.Replay = source, ""
		if source == "all" {
			spec.Source = ""
		}
	}
	if c.Replay != "" {
		spec.Record = ""
		spec.Replay, err = filepath.Abs(c.Replay)
	}
	if c.Record != "" {
		spec.Replay = ""
		spec.Record, err = filepath.Abs(c.Record)
	}
	return err
}

// AddKeys gives a leg the model keys to use, and to hide.
func AddKeys(o *launch.Options) error {
	file, err := keys.Load()
	if err != nil {
		return err
	}
	o.Env = file.Env()
	for _, credential := range file.All() { // the agent can also read a stored key that a variable overrides
		o.Secrets = append(o.Secrets, credential.Key)
	}
	return nil
}
