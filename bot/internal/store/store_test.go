package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
	"github.com/surehand-dev/surehand/workflows"
)

func commentDelivery(id string, comment int64) store.Delivery {
	return store.Delivery{ID: id, Event: "issue_comment", Repository: "example/app", Installation: 1 << 40, Actor: "writer",
		Trigger: &workflows.Trigger{Kind: "issue_comment", ID: comment, Body: "/surehand it's \x00 $1 é", Key: fmt.Sprint("comment-", comment)}}
}

// is compares the results of a call with what is wanted: is(t, want)(call()).
func is[T comparable](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connectDirectly(t *testing.T, url string) *sql.DB {
	driver := "pgx"
	if path, isSQLite := strings.CutPrefix(url, "sqlite:"); isSQLite {
		driver, url = "sqlite", path+"?_pragma=busy_timeout(5000)"
	}
	db, err := sql.Open(driver, url)
	succeeds(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func countRows(db *sql.DB, table string) (n int, err error) {
	err = db.QueryRow("SELECT count(*) FROM " + table).Scan(&n)
	return n, err
}

// TestStore has one database of each kind for all its parts, as a PostgreSQL server is slow to make.
func TestStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		replicas := make([]*store.Store, 3)
		problems := make([]error, len(replicas))
		var starting sync.WaitGroup
		for i := range replicas {
			starting.Go(func() { replicas[i], problems[i] = store.Open(t.Context(), url) })
		}
		starting.Wait()
		succeeds(t, errors.Join(problems...))
		for _, s := range replicas {
			defer s.Close()
		}
		b := bench{replicas[0], replicas, connectDirectly(t, url), url}
		for _, part := range []struct {
			name string
			test func(*testing.T)
		}{
			{"a delivery's life", b.life}, {"duplicates", b.duplicates}, {"racing duplicates", b.racingDuplicates},
			{"no delivery without its job", b.atomicity}, {"claims", b.claims}, {"racing claims", b.racingClaims},
			{"marks and pauses", b.marksAndPauses}, {"pruning", b.pruning}, {"jobs reach a worker", b.working},
			{"a flood lets other installations by", b.fairness}, {"newer schemas", b.newerSchemas},
		} {
			t.Run(part.name, part.test)
			succeeds(t, b.Prune(t.Context(), time.Now().Add(1000*time.Hour)))
			b.exec(t, "DELETE FROM river_job")
		}
		if path, isSQLite := strings.CutPrefix(url, "sqlite:"); isSQLite {
			info, err := os.Stat(path)
			succeeds(t, err)
			is(t, os.FileMode(0o600))(info.Mode(), nil)
		}
	})
}

type bench struct {
	*store.Store
	replicas []*store.Store
	db       *sql.DB
	url      string
}

func (b bench) exec(t *testing.T, statement string) {
	t.Helper()
	_, err := b.db.Exec(statement)
	succeeds(t, err)
}

func (b bench) ids(t *testing.T, filter store.Filter) (string, error) {
	found, err := b.Recent(t.Context(), filter)
	var ids []string
	for _, d := range found {
		ids = append(ids, d.ID)
		if d.Trigger != nil && d.Trigger.Body != "" {
			t.Errorf("%s is listed with its text", d.ID)
		}
	}
	return strings.Join(ids, " "), err
}

func (b bench) life(t *testing.T) {
	ctx, sent := t.Context(), commentDelivery("a", 1)
	expect := func(outcome store.Outcome, detail string, failures int, body string) {
		t.Helper()
		got, err := b.Get(ctx, "a")
		succeeds(t, err)
		want := commentDelivery("a", 1)
		want.Outcome, want.Detail, want.Failures, want.Trigger.Body, want.Received = outcome, detail, failures, body, got.Received
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v %+v\nwant %+v %+v", got, got.Trigger, want, want.Trigger)
		}
	}
	is(t, true)(b.Accept(ctx, sent))
	is(t, true)(b.Accept(ctx, commentDelivery("b", 2)))
	expect(store.Pending, "", 0, sent.Trigger.Body)
	is(t, store.ErrNotFailed)(b.Retry(ctx, "a"), nil)
	is(t, store.ErrNotFound)(b.Retry(ctx, "\x00\xff"), nil)

	succeeds(t, b.NoteFailure(ctx, "a", "bad\x00\xff gateway"))
	expect(store.Pending, "bad gateway", 1, sent.Trigger.Body)
	is(t, "a")(b.ids(t, store.Filter{Troubled: true}))
	succeeds(t, b.Finish(ctx, "a", store.Failed, "gave up"))
	expect(store.Failed, "gave up", 1, sent.Trigger.Body)
	is(t, 1)(b.Backlog(ctx))
	is(t, "b a")(b.ids(t, store.Filter{Repository: "Example/App"}))
	is(t, "b")(b.ids(t, store.Filter{Limit: 1}))
	is(t, "a")(b.ids(t, store.Filter{Outcome: store.Failed}))

	succeeds(t, b.Retry(ctx, "a"))
	is(t, store.ErrNotFailed)(b.Retry(ctx, "a"), nil)
	is(t, 3)(countRows(b.db, "river_job"))
	succeeds(t, b.Finish(ctx, "a", store.Dispatched, ""))
	succeeds(t, b.Finish(ctx, "a", store.Failed, "a slower replica's opinion"))
	expect(store.Dispatched, "", 0, "")
}

func (b bench) duplicates(t *testing.T) {
	accept := func(id string, fresh bool, change func(*store.Delivery)) {
		t.Helper()
		d := commentDelivery(id, 1)
		change(&d)
		is(t, fresh)(b.Accept(t.Context(), d))
		is(t, true)(b.Has(t.Context(), id))
	}
	label := func(key string) func(*store.Delivery) {
		return func(d *store.Delivery) { d.Trigger = &workflows.Trigger{Kind: "issues", Key: key} }
	}
	run := func(attempt int) func(*store.Delivery) {
		return func(d *store.Delivery) { d.Trigger, d.Run = nil, &store.DeadRun{ID: 1, Attempt: attempt} }
	}
	accept("first", true, func(*store.Delivery) {})
	accept("first", false, func(d *store.Delivery) { d.Trigger.ID = 2 })
	accept("same-comment", false, func(d *store.Delivery) { d.Repository = "EXAMPLE/app" })
	accept("elsewhere", true, func(d *store.Delivery) { d.Repository = "example/other" })
	accept("same-key-and-number", true, func(d *store.Delivery) { d.Trigger.Kind = "pull_request_review" })
	accept("label", true, label("label-1"))
	accept("same-label", false, label("label-1"))
	accept("label-anew", true, label("label-2"))
	accept("run", true, run(1))
	accept("same-run", false, run(1))
	accept("run-again", true, run(2))
	is(t, 7)(countRows(b.db, "river_job"))
	is(t, 7)(b.Backlog(t.Context()))
	is(t, false)(b.Has(t.Context(), "unknown"))
}

func (b bench) racingDuplicates(t *testing.T) {
	const comments = 100
	var fresh [comments][3]bool
	var sending sync.WaitGroup
	for comment := range comments {
		for i, s := range b.replicas {
			sending.Go(func() {
				var err error
				if fresh[comment][i], err = s.Accept(t.Context(), commentDelivery(fmt.Sprint(comment, "-", i/2), int64(comment+1))); err != nil {
					t.Error(err)
				}
			})
		}
	}
	sending.Wait()
	for comment, answers := range fresh {
		if winners := slices.DeleteFunc(answers[:], func(won bool) bool { return !won }); len(winners) != 1 {
			t.Errorf("comment %d was fresh %d times", comment+1, len(winners))
		}
	}
	is(t, comments)(countRows(b.db, "river_job"))
}

func (b bench) atomicity(t *testing.T) {
	b.exec(t, "ALTER TABLE river_job RENAME TO elsewhere")
	fresh, err := b.Accept(t.Context(), commentDelivery("a", 1))
	b.exec(t, "ALTER TABLE elsewhere RENAME TO river_job")
	if fresh || err == nil {
		t.Errorf("got %v, %v without a queue", fresh, err)
	}
	is(t, true)(b.Accept(t.Context(), commentDelivery("a", 1)))
}

func (b bench) claims(t *testing.T) {
	claim := func(id, actor, key string, installation int64, counts bool) (store.Verdict, error) {
		d := store.Delivery{ID: id, Repository: "example/app", Installation: installation, Actor: actor}
		return b.Claim(t.Context(), d, key, counts, store.Caps{PerInstallation: 2, PerPerson: 1})
	}
	is(t, store.Granted)(claim("status", "writer", "0", 1, false))
	is(t, store.Granted)(claim("a", "writer", "1", 1, true))
	is(t, store.Granted)(claim("a", "writer", "1", 1, true))
	is(t, store.Taken)(claim("b", "writer", "1", 1, true))
	is(t, store.OverPersonCap)(claim("c", "WRITER", "2", 1, true))
	is(t, store.Granted)(claim("d", "maintainer", "3", 1, true))
	is(t, store.OverInstallationCap)(claim("e", "admin", "4", 1, true))
	is(t, store.Granted)(claim("stop", "writer", "5", 1, false))
	is(t, store.Granted)(claim("f", "writer", "6", 1<<40, true))
	b.exec(t, "UPDATE surehand_claims SET claimed_at = claimed_at - 86400000")
	is(t, store.Granted)(claim("c", "writer", "2", 1, true))
}

func (b bench) racingClaims(t *testing.T) {
	var claiming sync.WaitGroup
	for i := range 30 {
		claiming.Go(func() {
			if _, err := b.replicas[i%3].Claim(t.Context(), commentDelivery(fmt.Sprint(i), 1), fmt.Sprint(i/2), true, store.Caps{PerInstallation: 5}); err != nil {
				t.Error(err)
			}
		})
	}
	claiming.Wait()
	is(t, 5)(countRows(b.db, "surehand_claims"))
}

func (b bench) marksAndPauses(t *testing.T) {
	ctx, other := t.Context(), b.replicas[1]
	is(t, true)(b.Once(ctx, "reply", "a"))
	is(t, false)(other.Once(ctx, "reply", "b"))
	is(t, true)(other.Once(ctx, "reply", "a"))

	end := time.UnixMilli(time.Now().Add(time.Hour).UnixMilli())
	succeeds(t, b.Pause(ctx, 1, end))
	succeeds(t, b.Pause(ctx, 1, end.Add(-time.Minute)))
	succeeds(t, b.Pause(ctx, 2, end.Add(-2*time.Hour)))
	is(t, end)(other.PausedUntil(ctx, 1))
	is(t, time.Time{})(other.PausedUntil(ctx, 2))
}

func (b bench) pruning(t *testing.T) {
	ctx := t.Context()
	var sending sync.WaitGroup
	for i := range 600 {
		sending.Go(func() { is(t, true)(b.Accept(ctx, commentDelivery(fmt.Sprint(i), int64(i+1)))) })
	}
	sending.Wait()
	b.exec(t, "UPDATE surehand_deliveries SET received_at = 1 WHERE id <> '0'")
	b.exec(t, "UPDATE surehand_deliveries SET updated_at = 1 WHERE id NOT IN ('0', '1')")
	succeeds(t, b.Prune(ctx, time.Now().Add(-store.Retention)))
	is(t, "0 1")(b.ids(t, store.Filter{}))
}

func (b bench) working(t *testing.T) {
	worked, workers := make(chan string, 1), river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.TriggerJob]) error {
		worked <- job.Args.Delivery
		return nil
	}))
	queue, err := b.replicas[1].Queue(river.Config{Workers: workers, Logger: slog.New(slog.DiscardHandler),
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}})
	succeeds(t, err)
	succeeds(t, queue.Start(t.Context()))
	is(t, true)(b.Accept(t.Context(), commentDelivery("a", 1)))
	select {
	case id := <-worked:
		is(t, "a")(id, nil)
	case <-time.After(time.Minute):
		t.Error("the job was not worked")
	}
	succeeds(t, queue.Stop(t.Context()))
}

func (b bench) newerSchemas(t *testing.T) {
	for table, row := range map[string]string{"surehand_migrations": "(version) VALUES (999)", "river_migration": "(line, version) VALUES ('main', 999)"} {
		b.exec(t, "INSERT INTO "+table+row)
		if _, err := store.Open(t.Context(), b.url); err == nil || !strings.Contains(err.Error(), "999") || !strings.Contains(err.Error(), "upgrade Surehand") {
			t.Errorf("with a newer %s: %v", table, err)
		}
		b.exec(t, "DELETE FROM "+table+" WHERE version = 999")
	}
}

func TestOpenKeepsThePasswordOutOfErrors(t *testing.T) {
	for _, url := range []string{"postgres://bot:hunter2%zz@/app", "postgres://bot:hunter2@/app?host=" + t.TempDir()} {
		_, err := store.Open(t.Context(), url)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "SUREHAND_DATABASE_URL") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
