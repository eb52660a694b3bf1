package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/riverqueue/river"

	"github.com/surehand-dev/surehand/bot/internal/store"
)

func (b bench) fairness(t *testing.T) {
	const flood, share = 150, 100
	for i := range int64(flood + 1) {
		d := commentDelivery(fmt.Sprint("delivery-", i), i+1)
		d.Installation = 7 + i/flood
		is(t, true)(b.Accept(t.Context(), d))
	}
	workers, started := river.NewWorkers(), make(chan string, flood+1)
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.TriggerJob]) error {
		started <- job.Args.Delivery
		<-t.Context().Done()
		return nil
	}))
	// No job ends, so only those at the head of the queue start.
	queue, err := b.Queue(river.Config{Workers: workers, Logger: slog.New(slog.DiscardHandler),
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: share + 1}}})
	succeeds(t, err)
	succeeds(t, queue.Start(context.Background()))
	t.Cleanup(func() { succeeds(t, queue.Stop(context.Background())) })
	for range share + 1 {
		if <-started == fmt.Sprint("delivery-", flood) {
			return
		}
	}
	t.Error("the other installation's job waits behind the whole flood")
}
