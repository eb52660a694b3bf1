package config

// Environment keeps only the settings that say how the check runs. The rest is for an agent, or for publishing its work.
func (c Config) Environment() Config {
	return Config{Image: c.Image, Toolchains: c.Toolchains, Services: c.Services, History: c.History, Submodules: c.Submodules, LFS: c.LFS,
		User: c.User, Setup: c.Setup, Accept: c.Accept, Env: c.Env, Network: c.Network,
		Budget: Budget{Minutes: c.Budget.Minutes, CheckMinutes: c.Budget.CheckMinutes}}
}
