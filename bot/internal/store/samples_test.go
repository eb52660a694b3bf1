package store_test

import (
	"context"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
)

func loadSample(t *testing.T, url string) {
	if path, isSQLite := strings.CutPrefix(url, "sqlite:"); isSQLite {
		content, err := os.ReadFile("testdata/formats/v1/bot.db")
		succeeds(t, err)
		succeeds(t, os.WriteFile(path, content, 0o600))
		return
	}
	dump, err := os.ReadFile("testdata/formats/v1/postgres.sql")
	succeeds(t, err)
	_, err = connectDirectly(t, url).Exec(string(dump))
	succeeds(t, err)
}

func TestADatabaseOfTheFirstReleaseKeepsItsWork(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		loadSample(t, url)
		s, err := store.Open(t.Context(), url)
		succeeds(t, err)
		defer s.Close()

		failed, err := s.Get(t.Context(), "failed")
		if sent := commentDelivery("failed", 1); err != nil || failed.Outcome != store.Failed || !reflect.DeepEqual(failed.Trigger, sent.Trigger) {
			t.Errorf("got %+v %+v, %v", failed, failed.Trigger, err)
		}
		is(t, false)(s.Accept(t.Context(), commentDelivery("the same comment", 1)))

		worked, workers := make(chan string, 1), river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.RevivalJob]) error {
			worked <- job.Args.Delivery
			return nil
		}))
		queue, err := s.Queue(river.Config{Workers: workers, Logger: slog.New(slog.DiscardHandler),
			Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2}}})
		succeeds(t, err)
		succeeds(t, queue.Start(t.Context()))
		select {
		case id := <-worked:
			is(t, "pending")(id, nil)
		case <-time.After(time.Minute):
			t.Error("the stored job was not worked")
		}
		succeeds(t, queue.Stop(t.Context()))
	})
}
