package app

import (
	"errors"
	"net/http"
	"slices"

	"github.com/google/go-github/v66/github"
)

var (
	// ErrNoWorkflow means that the default branch lacks the workflow's file.
	ErrNoWorkflow = errors.New("the repository has no Surehand workflow")
	// ErrNotAFile means that a folder, a submodule, a dead link or too large a file is at the path.
	ErrNotAFile = errors.New("it is not a plain file of at most 16 MiB")
)

// Refused reports whether GitHub has said no in a way that another try will not change, and gives its reason.
func Refused(err error) (reason string, refused bool) {
	status, reason := answer(err)
	if token, ok := errors.AsType[*tokenError](err); ok {
		status, reason = token.status, token.Error()
	}
	final := []int{http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity, http.StatusUnavailableForLegalReasons}
	return reason, slices.Contains(final, status)
}

// answer gives the status and the message of a refusal, or 0 for any other error.
func answer(err error) (status int, message string) {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Response.StatusCode, refusal.Message
	}
	return 0, ""
}

func notFound(err error) bool {
	status, _ := answer(err)
	return status == http.StatusNotFound
}
