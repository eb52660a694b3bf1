package fault

import (
	"errors"
	"strings"
)

// Fixable is an error that says what to do about it.
type Fixable struct {
	Cause error
	// Mark stands between the cause and the fix in the message.
	Mark, Fix string
}

// WithFix gives the message "cause; fix", or only the cause if fix is empty.
func WithFix(cause error, fix string) error {
	if fix == "" {
		return cause
	}
	return Fixable{cause, "; ", fix}
}

func (f Fixable) Error() string { return f.Cause.Error() + f.Mark + f.Fix }

func (f Fixable) Unwrap() error { return f.Cause }

// CauseAndFix parts err's message at its Fixable's fix, so what wraps that stays on either side. Without one, fix is empty.
func CauseAndFix(err error) (cause, fix string) {
	whole := err.Error()
	f, found := errors.AsType[Fixable](err)
	if at := strings.LastIndex(whole, f.Mark+f.Fix); found && at >= 0 {
		return whole[:at], whole[at+len(f.Mark):]
	}
	return whole, ""
}
