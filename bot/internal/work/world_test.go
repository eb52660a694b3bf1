package work

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/bot/internal/intake"
	"github.com/surehand-dev/surehand/bot/internal/metrics"
	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
	"github.com/surehand-dev/surehand/internal/githubtest"
)

const (
	writer  = apptest.Writer
	request = "/surehand fix it"
)

// world is GitHub with one repository and one issue, and a bot whose jobs run only when the test says so.
type world struct {
	*testing.T
	github *apptest.GitHub
	repo   *apptest.Repository
	issue  int
	store  *store.Store
	hook   string
	bot    *Bot
}

// eachDatabase runs all the tests on each kind of database, which they find empty.
func eachDatabase(t *testing.T, tests map[string]func(*world)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(newWorld(t, emptied(t, url))) })
		}
	})
}

// emptied spares each test a PostgreSQL server of its own.
func emptied(t *testing.T, url string) string {
	if strings.HasPrefix(url, "sqlite:") {
		return storetest.SQLite(t)
	}
	connection, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close(t.Context())
	if _, err := connection.Exec(t.Context(), "DROP SCHEMA public CASCADE; CREATE SCHEMA public"); err != nil {
		t.Fatal(err)
	}
	return url
}

func newWorld(t *testing.T, url string) *world {
	w := &world{T: t, github: apptest.New(t), store: storetest.Open(t, url)}
	w.repo = w.github.Install(1, "example/one")
	w.issue = w.repo.OpenIssue("reporter", "It leaks", "").Number
	hook := httptest.NewServer(intake.Handler(apptest.Secret, w.store, slog.New(slog.DiscardHandler), metrics.New()))
	t.Cleanup(hook.Close)
	w.hook, w.bot = hook.URL, w.replica()
	w.github.SetHook(w.hook)
	return w
}

// replica shares nothing with the others but the database.
func (w *world) replica() *Bot {
	github, err := app.New(w.github.APIURL, apptest.AppID, apptest.Key())
	w.check(err)
	github.TokenLag = 0
	return New(github, w.store, settings.Settings{Revivals: 3}, slog.New(slog.DiscardHandler), metrics.New())
}

// start lets River run the jobs.
func (w *world) start() {
	queue, err := w.store.Queue(w.bot.Config())
	w.check(err)
	w.check(queue.Start(context.Background()))
	w.Cleanup(func() { w.check(queue.StopAndCancel(context.Background())) })
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) commit(path, content string) {
	_, err := w.repo.Commit("main", map[string]string{path: content})
	w.check(err)
}

// deliver returns the stored delivery's id.
func (w *world) deliver(repo *apptest.Repository, event githubtest.Event) string {
	w.Helper()
	delivery := repo.Delivery(event)
	if status := w.github.Send(delivery); status != http.StatusAccepted {
		w.Fatalf("the delivery was answered with %d", status)
	}
	return delivery.GUID
}

func (w *world) comment(author, text string) (event githubtest.Event, id string) {
	w.Helper()
	event = w.repo.AddComment(w.issue, author, text)
	return event, w.deliver(w.repo, event)
}

func (w *world) attempt(id string) error { return w.bot.attempt(w.Context(), id, false) }

// ends asserts what one more attempt makes of a delivery.
func (w *world) ends(id string, want store.Outcome) store.Delivery {
	w.Helper()
	w.check(w.attempt(id))
	d := w.delivery(id)
	if d.Outcome != want {
		w.Fatalf("the delivery is %s (%s), want %s", d.Outcome, d.Detail, want)
	}
	return d
}

func (w *world) says(author, text string, want store.Outcome) githubtest.Event {
	w.Helper()
	event, id := w.comment(author, text)
	w.ends(id, want)
	return event
}

func (w *world) delivery(id string) store.Delivery {
	w.Helper()
	d, err := w.store.Get(w.Context(), id)
	w.check(err)
	return d
}

// fails asserts that an attempt fails, and is to be repeated.
func (w *world) fails(id string) {
	w.Helper()
	if err := w.attempt(id); err == nil || isSnooze(err) || w.delivery(id).Outcome != store.Pending {
		w.Fatalf("the attempt gave %v, and the delivery is %s", err, w.delivery(id).Outcome)
	}
}

// snoozed asserts that a job has asked to wait for about this long, less the time that the test has taken.
func (w *world) snoozed(err error, want time.Duration) {
	w.Helper()
	snooze, ok := errors.AsType[*river.JobSnoozeError](err)
	if !ok || snooze.Duration > want+time.Second || snooze.Duration < want*3/4 {
		w.Fatalf("got %v (%+v), want a snooze of %s", err, snooze, want)
	}
}

// await has no deadline but the test's own.
func (w *world) await(done func() bool) {
	for !done() {
		time.Sleep(10 * time.Millisecond)
	}
}

func (w *world) replies() (texts []string) {
	for _, comment := range w.repo.Comments(w.issue) {
		if comment.Author == apptest.Login {
			texts = append(texts, comment.Body)
		}
	}
	return texts
}

func (w *world) oneReply(parts ...string) {
	w.Helper()
	replies := w.replies()
	if len(replies) != 1 {
		w.Fatalf("the replies are %q, want one", replies)
	}
	for _, part := range parts {
		if !strings.Contains(replies[0], part) {
			w.Errorf("%q is missing from %q", part, replies[0])
		}
	}
}

func (w *world) reactions(to githubtest.Event) string {
	return strings.Join(w.repo.Reactions(to.ID), " ")
}

type middleware = func(http.ResponseWriter, *http.Request, http.Handler)

// fault hands the first n requests whose "METHOD PATH" has all of parts to answer, and counts all such requests.
func (w *world) fault(n int32, answer middleware, parts ...string) *atomic.Int32 {
	var seen atomic.Int32
	w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		matches := true
		for _, part := range parts {
			matches = matches && strings.Contains(r.Method+" "+r.URL.Path, part)
		}
		if matches && seen.Add(1) <= n {
			answer(out, r, next)
		} else {
			next.ServeHTTP(out, r)
		}
	})
	return &seen
}

// refuse takes headers as name, value.
func refuse(status int, message string, headers ...string) middleware {
	return func(out http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for i := 0; i < len(headers); i += 2 {
			out.Header().Set(headers[i], headers[i+1])
		}
		apptest.Refuse(out, status, message)
	}
}

func loseReply(_ http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func equal[T comparable](w *world, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("got %v, want %v", got, want)
	}
}
