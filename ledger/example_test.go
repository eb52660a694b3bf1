package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/ledger"
)

func ExampleOnce() {
	dir, err := os.MkdirTemp("", "ledger")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	book, err := ledger.Open(filepath.Join(dir, "ledger.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()
	task, err := book.Acquire("order-17", ledger.Claim{})
	if err != nil {
		log.Fatal(err)
	}
	defer task.Release()

	charge := func(_ context.Context, effectID string) (string, error) {
		fmt.Println("charging with the key", effectID)
		return "receipt 1", nil
	}
	for range 2 {
		fmt.Println(ledger.Once(context.Background(), task, "charge", charge, ledger.Idempotent()))
	}

	// A mail cannot be sent again safely, so after a timeout or a crash somebody has to look.
	mail := func(context.Context, string) (bool, error) { return false, errors.New("timed out") }
	_, err = ledger.Once(context.Background(), task, "mail", mail)
	fmt.Println(err)
	_, err = ledger.Once(context.Background(), task, "mail", mail)
	if unknown, ok := errors.AsType[*ledger.UnknownError](err); ok {
		fmt.Println(unknown.Name, "is unknown; resolving:", task.Resolve(unknown.Name, ledger.Landed))
	}
	// Output:
	// charging with the key order-17-1
	// receipt 1 <nil>
	// receipt 1 <nil>
	// timed out
	// mail is unknown; resolving: <nil>
}
