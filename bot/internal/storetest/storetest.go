// Package storetest gives tests empty databases of each kind.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/store"
)

// Each runs a test with the address of an empty SQLite database, and under the ci tag of a PostgreSQL one too.
func Each(t *testing.T, test func(t *testing.T, url string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	if withPostgres {
		t.Run("postgres", func(t *testing.T) { test(t, StartPostgres(t).URL) })
	}
}

// SQLite returns the address of a database that does not exist yet.
func SQLite(t testing.TB) string {
	return "sqlite:" + filepath.Join(t.TempDir(), "bot.db")
}

// Open opens a store until the test ends.
func Open(t testing.TB, url string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}
