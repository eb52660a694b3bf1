package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Pause tells every replica to leave an installation alone until then. It never shortens a pause.
func (s *Store) Pause(ctx context.Context, installation int64, until time.Time) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO surehand_pauses (installation, ends_at) VALUES ($1, $2)
		ON CONFLICT (installation) DO UPDATE SET ends_at = excluded.ends_at WHERE surehand_pauses.ends_at < excluded.ends_at`,
		installation, until.Add(time.Millisecond-1).UnixMilli())
	return err
}

// PausedUntil returns the end of an installation's pause, or the zero time if it is not paused now.
func (s *Store) PausedUntil(ctx context.Context, installation int64) (time.Time, error) {
	defer s.takeTurn()()
	var end int64
	err := s.db.QueryRowContext(ctx, `SELECT ends_at FROM surehand_pauses WHERE installation = $1 AND ends_at > $2`, installation, now()).Scan(&end)
	if errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, nil
	}
	return time.UnixMilli(end), err
}
