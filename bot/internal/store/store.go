// Package store keeps the bot's deliveries and its River queue, in SQLite or in PostgreSQL.
//
// The SQL is the same for both: placeholders are $1, $2 and so on, and times are Unix milliseconds.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"

	"github.com/surehand-dev/surehand/runner/text"
)

const postgresConnections = 10

// Store is safe for concurrent use, and on PostgreSQL for use by many processes.
type Store struct {
	db     *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// jobs only inserts. Queue makes the client that works.
	jobs *river.Client[*sql.Tx]
	// listeners is nil on SQLite, and file is empty on PostgreSQL.
	listeners *pgxpool.Pool
	file      string

	arrivals    chan *arrival
	rush        rush
	shares      shares
	jobsTurn    sync.Mutex
	stopWriting context.CancelFunc
	stopped     chan struct{}
}

// Open connects to a PostgreSQL address, or to "sqlite:" and a file's path, and brings the schema up to date.
func Open(ctx context.Context, address string) (*Store, error) {
	s := &Store{arrivals: make(chan *arrival), stopped: make(chan struct{}), rush: rush{turn: make(chan struct{}, 1)}}
	var err error
	if path, isSQLite := strings.CutPrefix(address, "sqlite:"); isSQLite {
		err = s.openSQLite(path)
	} else {
		err = s.openPostgres(ctx, address)
	}
	if err == nil {
		err = s.migrate(ctx)
	}
	if _, fromSQLite := errors.AsType[*sqlite.Error](err); fromSQLite {
		err = fmt.Errorf("%s: %w; check that it is the bot's own file, and can be written", s.file, err)
	}
	if err == nil {
		// River tells the workers of new jobs at most once in a cooldown; the rest would wait for a poll.
		s.jobs, err = river.NewClient(s.driver, &river.Config{FetchCooldown: river.FetchCooldownMin})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the bot's database: %w", err), s.disconnect())
	}
	writing, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stopWriting = stop
	go s.writeArrivals(writing)
	return s, nil
}

func (s *Store) openSQLite(path string) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("%w; set SUREHAND_HOME to a folder that the bot can write to", err)
	}
	s.file = path
	source := url.URL{Scheme: "file", Path: path,
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"}
	s.db, err = sql.Open("sqlite", source.String())
	if err != nil {
		return err
	}
	// SQLite has one writer, and waiting for a connection is quicker than its sleeps when busy.
	s.db.SetMaxOpenConns(1)
	s.driver = riversqlite.New(s.db)
	return nil
}

func (s *Store) openPostgres(ctx context.Context, address string) error {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// pgx's own error quotes the address, and cannot always find the password to hide it.
		return errors.New("SUREHAND_DATABASE_URL cannot be read; check its options, and percent-encode special characters in the password")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	s.db = stdlib.OpenDB(*config.ConnConfig)
	s.db.SetMaxOpenConns(postgresConnections)
	s.db.SetMaxIdleConns(postgresConnections)
	config.MinConns, config.MaxConns = 0, 1
	s.listeners, err = pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	s.driver = riverdatabasesql.NewWithPgxListener(s.db, s.listeners)
	if err := s.db.PingContext(ctx); err != nil {
		return fmt.Errorf("%w; check SUREHAND_DATABASE_URL, and that PostgreSQL is up", err)
	}
	return nil
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	var version int
	return s.db.QueryRowContext(ctx, `SELECT max(version) FROM surehand_migrations`).Scan(&version)
}

// Close ends the store. Stop its queue first.
func (s *Store) Close() error {
	s.stopWriting()
	<-s.stopped
	return s.disconnect()
}

func (s *Store) disconnect() error {
	if s.listeners != nil {
		s.listeners.Close()
	}
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

func (s *Store) isPostgres() bool { return s.file == "" }

// takeTurn is for what every job does. SQLite's one connection goes to a waiter at random, so new deliveries get it
// soon only if the workers stand in line elsewhere.
func (s *Store) takeTurn() (end func()) {
	if s.isPostgres() {
		return func() {}
	}
	s.jobsTurn.Lock()
	return s.jobsTurn.Unlock
}

// transact commits what do did, unless it fails. Use only tx in there: SQLite has no second connection.
func (s *Store) transact(ctx context.Context, do func(tx *sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// changed takes the results of an Exec, and reports whether it touched a row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func now() int64 { return time.Now().UnixMilli() }

// maxText bounds every stored text but the comment's.
const maxText = 2000

// storable cuts text, and drops the bytes that PostgreSQL refuses.
func storable(s string) string {
	return strings.ReplaceAll(text.Head(s, maxText), "\x00", "")
}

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
