package result

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
)

// Part is how one of a check's several commands went.
type Part struct {
	Name     string `json:"name" class:"checked,exact"`
	Command  string `json:"command" class:"checked,exact"`
	ExitCode int    `json:"exit_code" class:"checked"`
	TimedOut bool   `json:"timed_out,omitempty" class:"checked"`
	// NotRun means that an earlier command had used up the check's time.
	NotRun  bool    `json:"not_run,omitempty" class:"checked"`
	Seconds float64 `json:"seconds" class:"checked"`
	// Output is both ends of what the command printed.
	Output string `json:"output,omitempty" class:"checked"`
}

// Passed reports whether the command ran to its end and succeeded.
func (p Part) Passed() bool { return p.ExitCode == 0 && !p.TimedOut && !p.NotRun }

// Ending completes a sentence that starts with the command's name.
func (p Part) Ending() string {
	switch {
	case p.NotRun:
		return "did not run, because the check's time was up"
	case p.TimedOut:
		return "timed out after " + duration(p.Seconds)
	case p.ExitCode != 0:
		return fmt.Sprintf("failed with exit code %d", p.ExitCode)
	}
	return "passed"
}

// Failed lists the parts that did not pass.
func (c *Check) Failed() []Part { return slices.DeleteFunc(slices.Clone(c.Parts), Part.Passed) }

// IsOf reports whether the check accounts for exactly the commands of accept.
func (c *Check) IsOf(accept config.Accept) bool {
	switch {
	case c == nil || len(accept) == 0 || c.Command != accept.String():
		return false
	case len(accept) == 1 || c.SetupFailed:
		return len(c.Parts) == 0
	}
	return slices.EqualFunc(c.Parts, accept, func(part Part, command config.Command) bool {
		return part.Name == command.Name && part.Command == command.Run
	})
}

// WithoutOutput is a copy that is small enough to keep.
func (c Check) WithoutOutput() *Check {
	c.Output, c.Parts = "", slices.Clone(c.Parts)
	for i := range c.Parts {
		c.Parts[i].Output = ""
	}
	return &c
}

func (c *Check) validate() error {
	err := cmp.Or(notNegative("a check", c.Seconds), notTooMany("a check", len(c.Parts)))
	for _, part := range c.Parts {
		err = cmp.Or(err, notNegative("a check", part.Seconds)) // an exit code may be negative, after a kill
	}
	return err
}

// subject names the check in a sentence.
func (c *Check) subject() span {
	if len(c.Parts) == 0 {
		return code(c.Command)
	}
	return own("the check")
}

// opening names the check at the start of a sentence.
func (c *Check) opening() span {
	if len(c.Parts) == 0 {
		return code(c.Command)
	}
	return own("The check")
}

// sayParts lists each command with how it went before the change, and quotes those that failed.
func (r *Result) sayParts(s *section) {
	list(s, r.Check.Parts, func(part Part) line {
		l := line{code(part.Name), own(": "), code(part.Command), own(" "), strong(part.Ending()), own(".")}
		if part.Passed() {
			l = append(l[:4], own("passed in "+duration(part.Seconds)+"."))
		}
		for _, before := range cmp.Or(r.Baseline, &Check{}).Parts {
			if before.Name == part.Name && len(r.Changed) > 0 {
				l = append(l, own(" Before the change it "+before.Ending()+"."))
			}
		}
		return l
	})
	for _, part := range r.Check.Failed() {
		s.sayIf(part.Output != "", own("The output of "), code(part.Name), own(" ends:"))
		s.quote(part.Output, tailForm)
	}
}
