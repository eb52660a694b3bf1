package process

import "testing"

func TestAMissingProgramIsToldFromOtherFailures(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]bool{
		"bash: line 1: pytest: command not found":           true,
		"> test\nsh: 1: jest: not found":                    true,
		"/usr/bin/env: 'node': No such file or directory":   true,
		"bash: line 1: ./new.sh: No such file or directory": false,
		"sh: 1: ./new.sh: not found":                        false,
		"expected the words command not found":              false,
	} {
		if got := LacksProgram(exitNotFound, output); got != want {
			t.Errorf("%q: got %v, want %v", output, got, want)
		}
		if LacksProgram(1, output) {
			t.Errorf("%q counts with exit code 1", output)
		}
	}
}
