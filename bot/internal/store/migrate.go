package store

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"syscall"

	"github.com/riverqueue/river/rivermigrate"
)

// The first halves of our PostgreSQL advisory locks.
const (
	migrationLock = 0x53480001
	claimLock     = 0x53480002
)

// migrations only ever grows: a released one is never edited.
var migrations = [...]string{`
CREATE TABLE surehand_deliveries (
	id           TEXT PRIMARY KEY,
	subject      TEXT UNIQUE,
	event        TEXT NOT NULL,
	repository   TEXT NOT NULL,
	installation BIGINT NOT NULL,
	actor        TEXT NOT NULL,
	request      TEXT NOT NULL,
	body         BYTEA,
	outcome      TEXT NOT NULL,
	detail       TEXT NOT NULL DEFAULT '',
	failures     INTEGER NOT NULL DEFAULT 0,
	received_at  BIGINT NOT NULL,
	updated_at   BIGINT NOT NULL
);
CREATE INDEX surehand_deliveries_by_time ON surehand_deliveries (received_at);
CREATE INDEX surehand_deliveries_pending ON surehand_deliveries (received_at) WHERE outcome = 'pending';
CREATE TABLE surehand_claims (
	repository   TEXT NOT NULL,
	key          TEXT NOT NULL,
	delivery     TEXT NOT NULL,
	installation BIGINT NOT NULL,
	actor        TEXT NOT NULL,
	counts       BOOLEAN NOT NULL,
	claimed_at   BIGINT NOT NULL,
	PRIMARY KEY (repository, key)
);
CREATE INDEX surehand_claims_by_installation ON surehand_claims (installation, claimed_at);
CREATE TABLE surehand_marks (name TEXT PRIMARY KEY, delivery TEXT NOT NULL, marked_at BIGINT NOT NULL);
CREATE TABLE surehand_pauses (installation BIGINT PRIMARY KEY, ends_at BIGINT NOT NULL);`,
	`ALTER TABLE surehand_deliveries ADD COLUMN failed_dispatches INTEGER NOT NULL DEFAULT 0`,
}

func (s *Store) migrate(ctx context.Context) error {
	unlock, err := s.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	if _, err := s.db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS surehand_migrations (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM surehand_migrations`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("its schema is version %d, but this release knows only up to %d; upgrade Surehand", version, len(migrations))
	}
	if err := s.migrateQueue(ctx); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		err := s.transact(ctx, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, migrations[version]); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, `INSERT INTO surehand_migrations VALUES ($1)`, version+1)
			return err
		})
		if err != nil {
			return fmt.Errorf("migration %d: %w", version+1, err)
		}
	}
	return nil
}

func (s *Store) migrateQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.ExistingVersions(ctx); err != nil {
		return fmt.Errorf("its queue's schema cannot be read (%w); if a newer release has used it, upgrade Surehand", err)
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// lockSchema makes processes that start together take turns. A lock ends with its process.
func (s *Store) lockSchema(ctx context.Context) (unlock func(), err error) {
	if s.isPostgres() {
		tx, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		unlock = func() { _ = tx.Rollback() }
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, migrationLock); err != nil {
			unlock()
			return nil, err
		}
		return unlock, nil
	}
	lock, err := os.OpenFile(s.file+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w; set SUREHAND_HOME to a folder that the bot can write to", err)
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		lock.Close()
		return nil, err
	}
	// It holds comments, and SQLite would make it readable by all.
	if file, err := os.OpenFile(s.file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	return func() { lock.Close() }, nil
}
