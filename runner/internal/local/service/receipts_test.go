package service

import (
	"strings"
	"testing"
)

func TestAnOversizedReceiptStartsNothing(t *testing.T) {
	t.Parallel()
	dir, request := receipts(t.TempDir()), Request{IdempotencyKey: "key"}
	if err := dir.keep(request, strings.Repeat("x", maxReceiptBytes)); err != nil {
		t.Fatal(err)
	}
	if _, err := dir.find(request); err == nil || !strings.Contains(err.Error(), "may have run") {
		t.Errorf("got %v", err)
	}
}
