package service

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
)

// problem is an error in the form of RFC 9457.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// NoTask is the same for a task outside the roots as for one that never was.
func NoTask(id string) error {
	return refuse(http.StatusNotFound, "no task under this server's roots has the id %.40q: give the whole id", id)
}

// problemOf is the one place where errors get their status.
func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	status := http.StatusInternalServerError
	if fault.Code(err) == fault.UsageCode {
		status = http.StatusBadRequest
	} else if errors.As(err, new(*ledger.HeldError)) || errors.Is(err, checkout.ErrBusy) {
		status = http.StatusConflict
	}
	return refuse(status, "%v", err)
}
