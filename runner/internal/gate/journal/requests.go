package journal

import (
	"slices"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// Request is a model request that was answered, or that failed and may be billed.
type Request struct {
	At time.Time
	model.Usage
	// NewSystem and Compacted say what has changed in the prompt since the request before.
	NewSystem, Compacted bool
}

// Used is the request's share of a task's total.
func (r Request) Used() result.Used {
	used := result.Used{Tokens: r.Input + r.Output, CachedTokens: r.CacheRead, CostUSD: r.CostUSD, UnpricedTokens: r.Spend().Tokens}
	if r.Failed {
		if r.Spend().USD > 0 {
			used.PricedFailures = 1
		}
		if r.Basis == model.Estimated {
			used.EstimatedFailures = 1
		}
		return used
	}
	used.Requests = 1
	if r.CostUSD != nil {
		used.PricedRequests = 1
	}
	switch r.Basis {
	case model.Listed:
		used.ListedRequests = 1
	case model.Estimated:
		used.EstimatedRequests = 1
	case model.Free:
		used.FreeRequests = 1
	}
	return used
}

func (s *State) count(at time.Time, usage model.Usage) {
	var request Request
	if usage.Role == "" && !usage.Failed {
		request, s.next = s.next, Request{}
		s.Measured, s.MeasuredAt = usage.Input+usage.Output, len(s.Messages)
	}
	request.At, request.Usage = at, usage
	s.Requests, s.used = append(s.Requests, request), s.used.Plus(request.Used())
	if s.SpentOn == nil {
		s.SpentOn = map[string]ledger.Spend{}
	}
	day := at.UTC().Format(time.DateOnly)
	s.SpentOn[day] = s.SpentOn[day].Plus(usage.Spend())
}

// Reserve claims more of a day's limit, beyond what the task has spent on it, and returns the task's whole share.
func (j *Journal) Reserve(day string, more, limit ledger.Spend) (ledger.Spend, error) {
	return j.task.Reserve(day, j.SpentOn[day], more, limit)
}

// LastOwn is the latest answered request that was no side conversation's, or zero.
func (s *State) LastOwn() Request {
	for _, request := range slices.Backward(s.Requests) {
		if request.Role == "" && !request.Failed {
			return request
		}
	}
	return Request{}
}
