package leg

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/files"
)

func TestBranchReadsOnlyAShortHead(t *testing.T) {
	for name, want := range map[string]string{"main": "main", strings.Repeat("x", files.MaxPointerBytes): detached} {
		l := Leg{Checkout: t.TempDir()}
		if err := files.Write(filepath.Join(l.Checkout, ".git", "HEAD"), []byte("ref: refs/heads/"+name+"\n")); err != nil {
			t.Fatal(err)
		}
		if got := l.branch(); got != want {
			t.Errorf("got %.40q, want %q", got, want)
		}
	}
}
