package launch

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect"
	"github.com/surehand-dev/surehand/runner/detect/tree"
)

// forVerify gives a verification of a person's checkout the detected check, if none is set.
func forVerify(o Options, chosen choice) config.Config {
	settings := o.Spec.Config
	if settings.Accept != nil && settings.Image != "" {
		return settings
	}
	found := detect.Read(tree.Checkout(o.Checkout))
	if settings.Accept == nil {
		settings.Accept = found.CheckFor(o.Verify)
	}
	if settings.Image == "" && chosen.image == config.Local {
		o.Verify.Remarks = append(o.Verify.Remarks, fmt.Sprintf("No image is set, so this ran with your machine's toolchains. "+
			"To try the environment that a task on GitHub would get, run `surehand verify --image %s`.", found.Config.Image))
	}
	return settings
}
