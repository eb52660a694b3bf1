package process

import "regexp"

const exitNotFound = 127

// LacksProgram reports whether a command failed for want of a program on PATH. A missing script, named by its path,
// does not count: it may be the task's to write.
func LacksProgram(exitCode int, output string) bool {
	return exitCode == exitNotFound && regexp.MustCompile(`(?m)(^|: )[^\s/:]+: (command )?not found|env: [^\s/]+: No such file`).MatchString(output)
}
