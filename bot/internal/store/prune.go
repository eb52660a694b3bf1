package store

import (
	"context"
	"time"
)

// Retention is longer than GitHub can redeliver, which is 3 days. River prunes its jobs itself.
const Retention = 14 * 24 * time.Hour

// Prune forgets what has not changed since before.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	// In slices, so that a new delivery never waits long for SQLite's one connection.
	for _, statement := range []string{
		`DELETE FROM surehand_deliveries WHERE id IN (SELECT id FROM surehand_deliveries WHERE received_at < $1 AND updated_at < $1 LIMIT 500)`,
		`DELETE FROM surehand_claims WHERE (repository, key) IN (SELECT repository, key FROM surehand_claims WHERE claimed_at < $1 LIMIT 500)`,
		`DELETE FROM surehand_marks WHERE marked_at < $1`,
		`DELETE FROM surehand_pauses WHERE ends_at < $1`,
	} {
		for more := true; more; {
			var err error
			more, err = changed(s.db.ExecContext(ctx, statement, before.UnixMilli()))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
