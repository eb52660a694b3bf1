package process

import "os"

// Inherit returns those of the named variables that are set here. It is never nil, which to exec would mean all.
func Inherit(names ...string) []string {
	env := []string{}
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
