package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/store"
)

func TestAFileThatIsNoDatabaseIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bot.db")
	succeeds(t, os.WriteFile(path, []byte(strings.Repeat("notes\n", 100)), 0o600))
	if _, err := store.Open(t.Context(), "sqlite:"+path); err == nil || !strings.Contains(err.Error(), path+": file is not a database") {
		t.Errorf("got %v", err)
	}
}
