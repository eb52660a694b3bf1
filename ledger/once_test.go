package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/ledger"
)

// mailbox is a file that gains a line for each effect.
type mailbox string

func (m mailbox) lines() []string {
	data, _ := os.ReadFile(string(m))
	return strings.Fields(string(data))
}

func (m mailbox) post(_ context.Context, id string) (string, error) {
	return "posted", os.WriteFile(string(m), []byte(strings.Join(append(m.lines(), id), "\n")), 0o600)
}

func (m mailbox) look(_ context.Context, id string) (string, bool, error) {
	return "found", strings.Join(m.lines(), "") == id, nil
}

func dieInOnce(path string, afterEffect bool) {
	book, err := ledger.Open(path)
	if err != nil {
		panic(err)
	}
	task, err := book.Acquire("a", ledger.Claim{})
	if err != nil {
		panic(err)
	}
	_, err = ledger.Once(context.Background(), task, "post", func(ctx context.Context, id string) (string, error) {
		if afterEffect {
			_, _ = mailbox(path+".mail").post(ctx, id)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		time.Sleep(time.Minute)
		return "", nil
	})
	panic(err)
}

func TestOnceAfterAKill(t *testing.T) {
	for _, c := range []struct {
		killed, way string
		want        string
	}{
		{"after", "probe", "found"}, {"before", "probe", "posted"}, {"before", "idempotent", "posted"},
		{"after", "landed", ""}, {"before", "retry", "posted"},
	} {
		t.Run(c.killed+" "+c.way, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "ledger.db")
			victim := exec.Command(os.Args[0], c.killed)
			victim.Env = append(os.Environ(), "LEDGER_TEST_DIE="+path)
			if out, err := victim.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("%v: %s", err, out)
			}
			box, book := mailbox(path+".mail"), open(t, path)
			task := acquire(t, book, "a", ledger.Claim{})
			_, err := ledger.Once(t.Context(), task, "post", box.post)
			if unknown, ok := errors.AsType[*ledger.UnknownError](err); !ok || unknown.EffectID != "a-1" {
				t.Fatalf("with no option: %v", err)
			}
			options := map[string][]ledger.Option{"probe": {ledger.Probe(box.look)}, "idempotent": {ledger.Idempotent()}}[c.way]
			if options == nil {
				if err := task.Resolve("post", ledger.Kind(c.way)); err != nil {
					t.Fatal(err)
				}
			}
			for range 2 {
				got, err := ledger.Once(t.Context(), task, "post", box.post, options...)
				if lines := box.lines(); err != nil || got != c.want || len(lines) != 1 || lines[0] != "a-1" {
					t.Fatalf("got %q, %v, with effects %v", got, err, lines)
				}
				task, options = acquire(t, book, "a", ledger.Claim{Takeover: true}), nil
			}
			if task.Resolve("post", ledger.Retry) == nil {
				t.Fatal("a finished effect was reopened")
			}
		})
	}
}

func newTask(t *testing.T) *ledger.Task {
	return acquire(t, open(t, filepath.Join(t.TempDir(), "ledger.db")), "a", ledger.Claim{})
}

func isUnknown(err error) bool {
	_, ok := errors.AsType[*ledger.UnknownError](err)
	return ok
}

func TestOnlyNotRunAllowsAPlainRetry(t *testing.T) {
	task, runs := newTask(t), 0
	fail := func(name string, cause error, options ...ledger.Option) error {
		_, err := ledger.Once(t.Context(), task, name, func(context.Context, string) (int, error) { runs++; return 0, cause }, options...)
		return err
	}
	refused, timeout := fmt.Errorf("refused: %w", ledger.ErrNotRun), errors.New("timeout")
	if !errors.Is(fail("x", refused), refused) || fail("x", timeout) != timeout || !isUnknown(fail("x", nil)) || runs != 2 {
		t.Fatalf("%d runs", runs)
	}
	if !errors.Is(fail("x", refused, ledger.Idempotent()), refused) || !isUnknown(fail("x", nil)) || runs != 3 {
		t.Fatal("a refused retry cleared the doubt about the try before it")
	}
	blind := ledger.Probe(func(context.Context, string) (int, bool, error) { return 0, false, timeout })
	if err := fail("x", nil, blind, ledger.Idempotent()); !isUnknown(err) || !errors.Is(err, timeout) || runs != 3 {
		t.Fatalf("a probe that cannot tell gave %v", err)
	}
	for _, name := range []string{"", "\xff", strings.Repeat("x", 1025)} {
		if fail(name, nil) == nil || runs != 3 {
			t.Errorf("%.10q was taken as a name", name)
		}
	}
	if task.Resolve("y", ledger.Landed) == nil || task.Resolve("x", ledger.Done) == nil {
		t.Error("a wrong name or answer was taken")
	}
}

func TestCallsWithOneNameRunOnce(t *testing.T) {
	task, runs := newTask(t), 0
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			got, err := ledger.Once(t.Context(), task, "x", func(context.Context, string) (int, error) {
				if task.Resolve("x", ledger.Retry) == nil {
					t.Error("a running effect was resolved")
				}
				runs++
				return runs, nil
			}, ledger.Idempotent())
			if got != 1 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	callers.Wait()
}

func TestAFencedDriverRunsNothing(t *testing.T) {
	book := open(t, filepath.Join(t.TempDir(), "ledger.db"))
	old, box := acquire(t, book, "a", ledger.Claim{}), mailbox(filepath.Join(t.TempDir(), "mail"))
	acquire(t, book, "a", ledger.Claim{Takeover: true})
	if _, err := ledger.Once(t.Context(), old, "post", box.post); !errors.Is(err, ledger.ErrFenced) || len(box.lines()) > 0 {
		t.Fatalf("got %v, with effects %v", err, box.lines())
	}
}

func TestARefusedAppendLeavesEarlierEffectsAlone(t *testing.T) {
	task := newTask(t)
	step := func(kind ledger.Kind) ledger.Entry { return ledger.Entry{Kind: kind, Effect: 1} }
	if task.Append(step(ledger.Intended)) != nil || task.Append(step(ledger.Started), step(ledger.Done), step(ledger.Started)) == nil {
		t.Fatal("the wrong steps were refused")
	}
	if err := task.Append(step(ledger.Waiting)); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, size := range []int{10, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			task := acquire(b, open(b, filepath.Join(b.TempDir(), "ledger.db")), "a", ledger.Claim{})
			var entries []ledger.Entry
			for n := range size {
				entries = append(entries, ledger.Entry{Kind: ledger.Intended, Effect: n + 1})
			}
			err := task.Append(entries...)
			b.ReportAllocs()
			for b.Loop() && err == nil {
				err = task.Append(ledger.Entry{Kind: ledger.Started, Effect: 1})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
