package launch

import (
	"io/fs"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect"
)

// withProject fills in what the settings leave open, from files that no agent has written.
func withProject(o Options, trusted fs.FS) config.Config {
	switch {
	case o.Resumed: // its stored settings have what was found, and the checkout may now hold the agent's work
		return o.Spec.Config
	case o.Spec.Ask: // a question runs nothing, and may be about a stranger's pull request
		settings := forQuestion(o.Spec.Config)
		if settings.Image == "" || settings.Dockerfile() != "" {
			settings.Image = detect.PlainImage
		}
		return settings
	}
	settings, _ := detect.Complete(o.Spec.Config, trusted)
	return settings
}

func forQuestion(settings config.Config) config.Config {
	settings.Services, settings.Toolchains, settings.Registries, settings.User = nil, nil, nil, ""
	return settings
}
