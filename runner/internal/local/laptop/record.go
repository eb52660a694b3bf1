package laptop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

const (
	// bookkeepingTime is the longest wait for the ledger, unless a control depends on it.
	bookkeepingTime  = 500 * time.Millisecond
	maxRecordedBytes = 16 << 10
	maxLogBytes      = 1 << 20
)

// openJournal waits its turn, since a harness runs the hooks of parallel calls at once.
func (p Project) openJournal(ctx context.Context, id string) (journal.Session, func(), error) {
	if p.Home == "" {
		return journal.Session{}, nil, errors.New("there is no folder for the ledger; set SUREHAND_HOME")
	}
	book, err := launch.OpenLedger(p.Home)
	if err != nil {
		return journal.Session{}, nil, err
	}
	for {
		task, err := book.Acquire(id, ledger.Claim{Scope: p.Root, Last: journal.RecentEntries})
		if errors.As(err, new(*ledger.HeldError)) && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
			continue
		}
		if err != nil {
			return journal.Session{}, nil, errors.Join(err, book.Close())
		}
		j, err := journal.LoadSession(task)
		return j, func() { task.Release(); book.Close() }, err
	}
}

// keepBooks runs one step on the ledger. If that is too slow, it is left behind, and ends with the process.
func (p Project) keepBooks(ctx context.Context, step func() error) error {
	if !p.remembers() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, bookkeepingTime)
		defer cancel()
	}
	done := make(chan error, 1)
	go func() { done <- step() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return errors.New("the ledger is busy")
	}
}

// unrecorded logs a failure of the ledger. It is a guard's failure too if a control depends on the ledger.
func (p Project) unrecorded(cause error) error {
	p.log("an event was not recorded", cause)
	if p.remembers() {
		return fmt.Errorf("the controls keep their state in the ledger, which failed: %w", cause)
	}
	return nil
}

// log is for bookkeeping that failed.
func (p Project) log(what string, cause error) {
	line := fmt.Sprintf("%s %s: %q\n", time.Now().UTC().Format(time.RFC3339), what, forRecord(cause.Error()))
	fmt.Fprint(os.Stderr, line)
	if path, mode := filepath.Join(p.Home, "hooks.log"), os.O_APPEND; p.Home != "" {
		if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
			mode = os.O_TRUNC
		}
		if log, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|mode, 0o600); err == nil {
			fmt.Fprint(log, line)
			log.Close()
		}
	}
}

// recordCall ends the effect at once: calls overlap, and a harness does not report on each.
func (h Harness) recordCall(j *journal.Journal, ev hookformat.Event, v verdict) {
	call := model.Call{Name: h.name + ":" + ev.Tool, Arguments: forRecord(hookformat.Text(ev.Input))}
	word, why := v.summary()
	j.NoteHook(journal.HookNote{Note: journal.Note{Message: &model.Message{Role: model.Assistant, Calls: []model.Call{call}}},
		Verdict: word, Dir: forRecord(ev.Dir), Cut: len(call.Arguments) > maxRecordedBytes})
	effect := j.Intend(journal.Step{})
	answer := journal.Answer{Text: forRecord(why), Failed: word == blocked}
	switch word {
	case passedOn:
		answer.Text = "[No control objected. The result is not recorded.]"
	case asked:
		answer.Text = "[A person was to be asked, because " + answer.Text + ". The answer is not recorded.]"
	}
	if word != blocked {
		j.Step(effect.Number, ledger.Started, journal.Step{OnCrash: journal.Ask})
	}
	j.Step(effect.Number, ledger.Done, journal.Step{Answer: &answer})
}

func forRecord(text string) string {
	text = secrets.Redact(text)
	if len(text) > maxRecordedBytes {
		return text[:maxRecordedBytes] + " [cut]"
	}
	return text
}
