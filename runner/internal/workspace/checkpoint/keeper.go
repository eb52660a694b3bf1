// Package checkpoint keeps a leg's work safe from the loss of its sandbox, and of its machine.
package checkpoint

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/result"
)

// The intervals grow, so that a short leg loses little and a long one stays within the store's limits.
const (
	firstInterval = 2 * time.Second
	lastInterval  = 45 * time.Second
	storeTime     = 5 * time.Minute
)

// Checkpoint is runner.Checkpoint.
type Checkpoint struct {
	Entries    []ledger.Entry
	Saves      []string
	Result     *result.Result
	SetupHosts []string
}

// Keeper sends checkpoints off the machine. A nil Keeper stands for a machine whose disk is trusted to survive.
type Keeper struct {
	store   func(context.Context, Checkpoint) error
	latest  atomic.Pointer[Checkpoint]
	changed chan struct{}

	turn   sync.Mutex
	stored *Checkpoint
}

// NewKeeper returns nil if store is.
func NewKeeper(store func(context.Context, Checkpoint) error) *Keeper {
	if store == nil {
		return nil
	}
	return &Keeper{store: store, changed: make(chan struct{}, 1)}
}

// Offer makes c the next checkpoint to be stored.
func (k *Keeper) Offer(c Checkpoint) {
	k.latest.Store(&c)
	k.wake()
}

func (k *Keeper) wake() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// Flush returns nil once all that was offered is stored. It goes on when the leg is cancelled, which is when it
// matters most.
func (k *Keeper) Flush() error {
	if k == nil {
		return nil
	}
	k.turn.Lock()
	defer k.turn.Unlock()
	latest := k.latest.Load()
	if latest == k.stored {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTime)
	defer cancel()
	if err := k.store(ctx, *latest); err != nil {
		k.wake()
		return err
	}
	k.stored = latest
	return nil
}

// Start stores what is offered in the background, and at once when ctx ends, until stop is called.
func (k *Keeper) Start(ctx context.Context, failed func(error)) (stop func()) {
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for interval := firstInterval; ctx.Err() == nil; interval = min(2*interval, lastInterval) {
			select {
			case <-k.changed:
			case <-stopping:
				return
			}
			select {
			case <-time.After(interval):
			case <-ctx.Done():
			case <-stopping:
				return
			}
			if err := k.Flush(); err != nil {
				failed(err)
			}
		}
	})
	return func() {
		close(stopping)
		running.Wait()
	}
}
