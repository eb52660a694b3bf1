package ledger_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
)

func TestClaimOfTheLastEntriesOnlyAdds(t *testing.T) {
	book := open(t, filepath.Join(t.TempDir(), "ledger.db"))
	var task *ledger.Task
	for number := 1; number <= 3; number++ {
		if task != nil {
			task.Release()
		}
		task = acquire(t, book, "long", ledger.Claim{Last: 2})
		if got := len(task.Entries()); got != min(number-1, 1)*2 || task.Effects() != number-1 {
			t.Fatalf("claim %d has %d entries and %d effects", number, got, task.Effects())
		}
		if task.Append(ledger.Entry{Kind: ledger.Done, Effect: max(number-1, 1)}) == nil {
			t.Error("an effect that was not loaded was moved")
		}
		if err := task.Append(ledger.Entry{Kind: ledger.Intended, Effect: number}, ledger.Entry{Kind: "note"}, ledger.Entry{Kind: "note"}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := ledger.Once(t.Context(), task, "send", func(context.Context, string) (int, error) { return 1, nil }); err == nil {
		t.Error("Once ran without the task's history")
	}
	task.Release()
	if whole := acquire(t, book, "long", ledger.Claim{}); len(whole.Entries()) != 9 || whole.Effects() != 3 {
		t.Errorf("the whole task has %d entries and %d effects", len(whole.Entries()), whole.Effects())
	}
}
