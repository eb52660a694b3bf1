package gitremote

import (
	"errors"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// Rejection is the server's refusal of a push, in its own words.
type Rejection struct{ Reason string }

func (r *Rejection) Error() string { return r.Reason }

// serverFaults are what GitHub says when the trouble is its own, though it answers as if it had judged the push.
var serverFaults = []string{"internal server error", "fatal error in commit_refs", "due to timeout", "bad gateway", "service unavailable"}

// refusal is a Rejection, unless another try may succeed.
func refusal(reason string) error {
	lower := strings.ToLower(reason)
	if slices.ContainsFunc(serverFaults, func(fault string) bool { return strings.Contains(lower, fault) }) {
		return retry.Later(errors.New(reason))
	}
	return &Rejection{Reason: reason}
}

// RefusedForWorkflows reports whether a push failed because it holds a workflow file that no branch has.
func RefusedForWorkflows(err error) bool {
	rejection, rejected := errors.AsType[*Rejection](err)
	return rejected && strings.Contains(rejection.Reason, "to create or update workflow")
}
