package ledger_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
)

// The sample has one effect that finished, and one whose outcome is unknown.
func TestALedgerOfTheFirstReleaseRepeatsNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/formats/v1")); err != nil {
		t.Fatal(err)
	}
	task := acquire(t, open(t, filepath.Join(dir, "ledger.db")), "order-17", ledger.Claim{})
	again := func(context.Context, string) (string, error) { return "repeated", nil }
	if got, err := ledger.Once(t.Context(), task, "charge", again); got != "receipt 1" || err != nil {
		t.Errorf("the finished effect gives %q, %v", got, err)
	}
	if got, err := ledger.Once(t.Context(), task, "post", again); !errors.As(err, new(*ledger.UnknownError)) {
		t.Errorf("the unknown effect gives %q, %v", got, err)
	}
}
