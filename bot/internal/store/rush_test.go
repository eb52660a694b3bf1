package store

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestJobsGiveWayOnlyDuringARush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &rush{turn: make(chan struct{}, 1)}
		expect := func(jobs int, want time.Duration) {
			t.Helper()
			start := time.Now()
			var working sync.WaitGroup
			for range jobs {
				working.Go(func() { _ = r.giveWay(t.Context(), nil, func(context.Context) error { return nil }) })
			}
			if working.Wait(); time.Since(start) != want {
				t.Errorf("%d jobs waited %v, want %v", jobs, time.Since(start), want)
			}
		}
		r.note(rushArrivals)
		time.Sleep(2 * rushWindow)
		r.note(rushArrivals)
		expect(100, 0)
		r.note(1)
		expect(5, 5*rushPace)
		expect(100, 2*rushWindow-5*rushPace)
		expect(100, 0)
	})
}
