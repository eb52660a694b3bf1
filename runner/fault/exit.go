// Package fault gives an error the fields that a command acts on: its exit code and its fix. It imports nothing of ours.
package fault

import "errors"

// UsageCode is the exit code for a mistake in what the user asked for, found before anything was done.
const UsageCode = 2

// Exit is an error that ends the program with Code. Cause is nil if the command has already said it all.
type Exit struct {
	Code  int
	Cause error
}

// Usage marks err, if there is one, as the user's to fix.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return Exit{UsageCode, err}
}

func (e Exit) Error() string {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Error()
}

func (e Exit) Unwrap() error { return e.Cause }

// Code is the exit code for err: 1, unless an Exit gives another.
func Code(err error) int {
	if exit, found := errors.AsType[Exit](err); found {
		return exit.Code
	}
	return 1
}
