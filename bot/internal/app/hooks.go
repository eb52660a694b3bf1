package app

import (
	"context"
	"errors"
	"time"

	"github.com/google/go-github/v66/github"
)

// Attempt is one try of GitHub's to deliver an event. A redelivery has a new ID and the same GUID.
type Attempt struct {
	ID                  int64
	GUID, Event, Action string
	At                  time.Time
	Redelivery, Taken   bool
}

// Attempts lists those since a time, newest first, and stops at about limit.
func (a *App) Attempts(ctx context.Context, since time.Time, limit int) (attempts []Attempt, err error) {
	api, options := a.client(a.signer()), &github.ListCursorOptions{PerPage: pageSize}
	for len(attempts) < limit {
		page, response, err := api.Apps.ListHookDeliveries(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, d := range page {
			if d.GetDeliveredAt().Before(since) {
				return attempts, nil
			}
			attempts = append(attempts, Attempt{ID: d.GetID(), GUID: d.GetGUID(), Event: d.GetEvent(), Action: d.GetAction(),
				At: d.GetDeliveredAt().Time, Redelivery: d.GetRedelivery(), Taken: d.GetStatusCode()/100 == 2})
		}
		options.Cursor = response.Cursor
		if options.Cursor == "" || len(page) == 0 {
			break
		}
	}
	return attempts, nil
}

// Redeliver asks GitHub to send an attempt's event again.
func (a *App) Redeliver(ctx context.Context, id int64) error {
	_, _, err := a.client(a.signer()).Apps.RedeliverHookDelivery(ctx, id)
	if errors.As(err, new(*github.AcceptedError)) {
		return nil
	}
	return err
}
