package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

const (
	maxBatch     = 256
	batchTimeout = 8 * time.Second
)

type arrival struct {
	Delivery
	// fresh may be read once done has given nil.
	fresh bool
	done  chan error
}

// Accept stores a delivery and its job, and returns once both are on disk. It is not fresh, and gets no job, if its id
// is known, or if another delivery has brought the same comment, review, label or run.
func (s *Store) Accept(ctx context.Context, d Delivery) (fresh bool, err error) {
	if d.ID == "" || d.ID != storable(d.ID) || (d.Summons == nil) == (d.Run == nil) {
		return false, errors.New("a delivery needs an id, and either a summons or a run")
	}
	a := &arrival{Delivery: d, done: make(chan error, 1)}
	select {
	case s.arrivals <- a:
	case <-s.stopped:
		return false, errors.New("the database is closed")
	case <-ctx.Done():
		return false, ctx.Err()
	}
	select {
	case err := <-a.done:
		return err == nil && a.fresh, err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// writeArrivals commits all that came during the last commit together, so that many deliveries share one flush.
func (s *Store) writeArrivals(ctx context.Context) {
	defer close(s.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.arrivals:
			batch := s.withWaiting(first)
			err := s.writeBatch(ctx, batch)
			for _, a := range batch {
				a.done <- err
			}
		}
	}
}

func (s *Store) withWaiting(first *arrival) []*arrival {
	batch := []*arrival{first}
	for len(batch) < maxBatch {
		select {
		case next := <-s.arrivals:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) writeBatch(ctx context.Context, batch []*arrival) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// Replicas that insert in one order do not deadlock over each other's duplicates.
	slices.SortStableFunc(batch, func(a, b *arrival) int { return strings.Compare(a.subject(), b.subject()) })
	return s.transact(ctx, func(tx *sql.Tx) (err error) {
		var jobs []river.InsertManyParams
		for _, a := range batch {
			if a.fresh, err = insert(ctx, tx, &a.Delivery); err != nil {
				return err
			}
			if a.fresh {
				jobs = append(jobs, river.InsertManyParams{Args: a.job()})
			}
		}
		if len(jobs) > 0 {
			_, err = s.jobs.InsertManyTx(ctx, tx, jobs)
		}
		return err
	})
}

func insert(ctx context.Context, tx *sql.Tx, d *Delivery) (fresh bool, err error) {
	stored, body := d.split()
	encoded, err := json.Marshal(stored)
	if err != nil {
		return false, err
	}
	add := func(subject *string, body []byte, outcome Outcome) (bool, error) {
		return changed(tx.ExecContext(ctx, `
			INSERT INTO surehand_deliveries (id, subject, event, repository, installation, actor, request, body, outcome, received_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $10) ON CONFLICT DO NOTHING`,
			d.ID, subject, storable(d.Event), storable(d.Repository), d.Installation, storable(d.Actor), string(encoded), body, outcome, now()))
	}
	if fresh, err = add(new(d.subject()), body, Pending); fresh || err != nil {
		return fresh, err
	}
	// A new id for a known subject is kept too, so that nobody asks GitHub for it again.
	_, err = add(nil, nil, Duplicate)
	return false, err
}

// subject names what a delivery is about. A review and its line comments have different ones, though they share a key.
func (d *Delivery) subject() string {
	var what string
	switch {
	case d.Run != nil:
		what = fmt.Sprintf("run %d %d", d.Run.ID, d.Run.Attempt)
	case d.Summons.ID != 0:
		what = fmt.Sprintf("%s %d", d.Summons.Kind, d.Summons.ID)
	default:
		what = d.Summons.Key
	}
	return storable(strings.ToLower(d.Repository) + " " + what)
}
