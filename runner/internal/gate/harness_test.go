package gate

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

var errCrash = errors.New("the machine went away")

// bench is a gate over a real ledger, and its Executor, which runs nothing.
type bench struct {
	t      *testing.T
	task   *ledger.Task
	policy Policy
	parts  Parts
	caller Caller
	gate   *Gate
	*journal.Journal

	// during stands for what a call does. runs counts the calls, and stored is the ledger's last entry at the latest checkpoint.
	during   func(process.Command, Hold) (process.Result, error)
	runs     int
	stored   ledger.Entry
	storeErr error
}

func newBench(t *testing.T, policy Policy) *bench {
	t.Parallel()
	book, err := ledger.Open(filepath.Join(t.TempDir(), "ledger"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { book.Close() })
	task, err := book.Acquire("task", ledger.Claim{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { task.Release() })
	redact := strings.NewReplacer("our-key", "[redacted]")
	policy.Place = shell.Place{Dir: files.Resolve(t.TempDir()), Home: "/home/someone", Scratch: "/scratch"}
	b := &bench{t: t, task: task, policy: policy, caller: Caller{Deadline: time.Now().Add(time.Hour)}}
	b.parts = Parts{Executor: b, Progress: progress.New(io.Discard, redact), Redact: redact,
		Keeper: checkpoint.NewKeeper(func(_ context.Context, c checkpoint.Checkpoint) error {
			if b.storeErr == nil {
				b.stored = c.Entries[len(c.Entries)-1]
			}
			return b.storeErr
		})}
	if !policy.OnHost {
		b.parts.Saves = checkpoint.In(t.TempDir())
	}
	b.restart()
	return b
}

// restart keeps only what is in the ledger, as a new leg does.
func (b *bench) restart() {
	j, err := journal.Load(b.task)
	if err != nil {
		b.t.Fatal(err)
	}
	j.OnCommit = func(entries []ledger.Entry) { b.parts.Keeper.Offer(checkpoint.Checkpoint{Entries: entries}) }
	b.Journal, b.gate = j, New(j, b.policy, b.parts)
}

func (b *bench) call(call model.Call) error {
	b.Note(journal.Note{Message: &model.Message{Role: model.Assistant, Calls: []model.Call{call}}})
	return b.next()
}

func (b *bench) next() error { return b.gate.Next(b.t.Context(), b.caller) }

// expect checks the latest effect. text is part of its answer, or else of its question.
func (b *bench) expect(err error, state ledger.Kind, runs int, text string) {
	b.t.Helper()
	effect := b.Effects[len(b.Effects)-1]
	said, wantErr := effect.Why, ErrWaiting
	if state == ledger.Done {
		wantErr = nil
	}
	if effect.Answer != nil {
		said = effect.Answer.Text
	}
	if !errors.Is(err, wantErr) || effect.State != state || b.runs != runs || !strings.Contains(said, text) {
		b.t.Fatalf("got %s after %d runs, with %q and the error %v; want %s after %d, with %q", effect.State, b.runs, said, err, state, runs, text)
	}
}

func (b *bench) Run(_ context.Context, command process.Command, hold Hold) (process.Result, error) {
	b.runs++
	if entries := b.task.Entries(); entries[len(entries)-1].Kind != ledger.Started {
		b.t.Error("a call ran before its start was in the ledger")
	}
	if b.during == nil {
		return process.Result{Output: "ran"}, nil
	}
	return b.during(command, hold)
}

func (b *bench) File(ctx context.Context, _ worker.FileCall) (worker.FileReply, error) {
	ran, err := b.Run(ctx, process.Command{}, nil)
	return worker.FileReply{Text: ran.Output}, err
}

func (b *bench) Save(_ context.Context, out io.Writer) (bool, error) {
	_, err := io.WriteString(out, "delta")
	return true, err
}

func bash(command string) model.Call {
	quoted, _ := json.Marshal(command)
	return model.Call{Name: "bash", Arguments: `{"command":` + string(quoted) + "}"}
}

func write(path string) model.Call {
	return model.Call{Name: "write", Arguments: `{"path":"` + path + `","content":"new"}`}
}
