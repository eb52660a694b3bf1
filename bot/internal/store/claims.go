package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

const capWindow = 24 * time.Hour

// Caps bound the tasks of the last 24 hours; a person's are counted within one installation. Zero is no cap.
type Caps struct {
	PerInstallation, PerPerson int
}

// Verdict is the answer to a claim.
type Verdict int

// The verdicts.
const (
	Granted Verdict = iota + 1
	// Taken means that another delivery has the key.
	Taken
	OverInstallationCap
	OverPersonCap
)

// Claim gives a key of the delivery's repository to one delivery only, as often as that asks. With counts, the claim is
// limited by the caps and uses them up. After an error the verdict means nothing.
func (s *Store) Claim(ctx context.Context, d Delivery, key string, counts bool, caps Caps) (verdict Verdict, err error) {
	defer s.takeTurn()()
	repository, actor, key := strings.ToLower(d.Repository), strings.ToLower(d.Actor), storable(key)
	err = s.transact(ctx, func(tx *sql.Tx) error {
		if s.isPostgres() {
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, claimLock, int32(d.Installation)); err != nil {
				return err
			}
		}
		var holder string
		err := tx.QueryRowContext(ctx, `SELECT delivery FROM surehand_claims WHERE repository = $1 AND key = $2`, repository, key).Scan(&holder)
		if !errors.Is(err, sql.ErrNoRows) {
			verdict = Taken
			if holder == d.ID {
				verdict = Granted
			}
			return err
		}
		verdict = Granted
		if counts {
			verdict, err = caps.judge(ctx, tx, d.Installation, actor)
			if verdict != Granted {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO surehand_claims (repository, key, delivery, installation, actor, counts, claimed_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`, repository, key, d.ID, d.Installation, actor, counts, now())
		return err
	})
	return verdict, err
}

func (c Caps) judge(ctx context.Context, tx *sql.Tx, installation int64, actor string) (Verdict, error) {
	if c == (Caps{}) {
		return Granted, nil
	}
	var all, own int
	err := tx.QueryRowContext(ctx, `
		SELECT count(*), count(*) FILTER (WHERE actor = $2) FROM surehand_claims
		WHERE installation = $1 AND counts AND claimed_at > $3`, installation, actor, now()-capWindow.Milliseconds()).Scan(&all, &own)
	switch {
	case err != nil:
		return 0, err
	case c.PerInstallation > 0 && all >= c.PerInstallation:
		return OverInstallationCap, nil
	case c.PerPerson > 0 && own >= c.PerPerson:
		return OverPersonCap, nil
	}
	return Granted, nil
}

// Release takes back a delivery's claim to a key, so that a request which started nothing uses up no cap.
func (s *Store) Release(ctx context.Context, d Delivery, key string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM surehand_claims WHERE repository = $1 AND key = $2 AND delivery = $3`,
		strings.ToLower(d.Repository), storable(key), d.ID)
	return err
}

// Once reports whether this delivery is the first to ask for the name, as often as it asks. Prune forgets old names.
func (s *Store) Once(ctx context.Context, name, delivery string) (first bool, err error) {
	err = s.db.QueryRowContext(ctx, `
		INSERT INTO surehand_marks (name, delivery, marked_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING delivery = $2`, storable(name), delivery, now()).Scan(&first)
	return first, err
}
