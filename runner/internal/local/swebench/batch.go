package swebench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxReasonRunes    = 600
	maxFailuresInARow = 5
)

// Batch is the instances that share one file of predictions.
type Batch struct {
	// Output is that file's resolved path, which names the batch.
	Output string
	// Options is what all tasks have in common. Model is the first of their pool.
	Options launch.Options
	Model   string
	// Image, if set, replaces each instance's own.
	Image string
	Jobs  int
	// Interrupted starts no more instances once it is closed, and pauses those that run.
	Interrupted <-chan struct{}
}

func (b *Batch) dir() string { return filepath.Join(b.Options.Home, "swebench", digest(b.Output)) }

// Run prints a line for each instance and a total. It fails unless all of them have finished.
func (b *Batch) Run(ctx context.Context, instances []Instance, stdout io.Writer) error {
	lock, err := b.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	all, err := openPredictions(b.Output)
	if err != nil {
		return fault.Usage(err)
	}
	going, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-b.Interrupted:
			stop(errors.New("you pressed Ctrl-C"))
		case <-going.Done():
		}
	}()
	queue := make(chan Instance, len(instances))
	for _, i := range instances {
		if i.ID == "" {
			fmt.Fprintln(stdout, "Skipped", text.OneLine(i.Fault.Error(), maxReasonRunes))
		} else if p := all.get(i.ID); p.Finished {
			fmt.Fprintf(stdout, "%s (from an earlier run)\n", p.line())
		} else {
			queue <- i
		}
	}
	close(queue)
	var workers sync.WaitGroup
	for range b.Jobs {
		workers.Go(func() {
			if err := b.work(ctx, going, queue, all, stdout); err != nil {
				stop(err)
			}
		})
	}
	workers.Wait()
	return sumUp(all, instances, context.Cause(going), stdout)
}

// work takes instances until there are none, going ends, or the rest would fail too. ctx ends a leg at once.
func (b *Batch) work(ctx, going context.Context, queue <-chan Instance, all *predictions, stdout io.Writer) error {
	failures := 0
	for i := range queue {
		if going.Err() != nil {
			break
		}
		fmt.Fprintf(b.Options.Log, "Instance %s\n", i.ID)
		// Those that have failed before do not count, or they would bar the way in every run.
		counts := i.Fault == nil && all.get(i.ID).Schema == ""
		p, err := b.attempt(ctx, going, i)
		if err != nil && p.Reason == "" {
			p.Reason = err.Error()
		}
		fmt.Fprintln(stdout, p.line())
		if err := cmp.Or(all.put(p), err); err != nil {
			return err
		}
		if p.Finished {
			failures = 0
		} else if counts {
			failures++
		}
		if failures == maxFailuresInARow {
			return fmt.Errorf("%d instances in a row failed, so the key, the disk or the engine may be at fault", failures)
		}
	}
	return nil
}

// lock lasts until the file is closed or the process dies.
func (b *Batch) lock() (*os.File, error) {
	if err := os.MkdirAll(b.dir(), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(b.dir())
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		dir.Close()
		return nil, fmt.Errorf("another batch is writing %s (%w): let it end, or name another --output", b.Output, err)
	}
	return dir, nil
}

func sumUp(all *predictions, instances []Instance, stopped error, stdout io.Writer) error {
	var done, patches int
	var total result.Used
	for _, i := range instances {
		p := all.get(i.ID)
		if p.Finished {
			done++
		}
		if p.Patch != "" {
			patches++
		}
		total = total.Plus(p.Used)
	}
	fmt.Fprintf(stdout, "\n%d of %d finished, %d with a patch, cost %s. The predictions are in %s, and are not graded.\n",
		done, len(instances), patches, total.Cost(), all.file)
	switch {
	case stopped != nil:
		return fmt.Errorf("the batch stopped: %w; run the same command to carry on", stopped)
	case done < len(instances):
		return errors.New("some instances did not finish: see to the causes above, and run the same command to carry on")
	}
	return nil
}
