package config

// Control is a rule that runs at a hook of the agent's work.
type Control struct{}

func (d *decoder) controls(value) []Control { return nil }

func checkControls([]Control) *problem { return nil }

func controlsOver(upper, lower []Control) []Control { return append(lower, upper...) }
