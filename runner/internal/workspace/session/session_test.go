package session

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeltasRebuildTheFolder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	from, to := &Folder{Home: t.TempDir(), Pattern: "*.db"}, &Folder{Home: t.TempDir(), Pattern: "*.db"}
	names := []string{"a.db", "b.db"}
	for range 200 {
		path := filepath.Join(from.Home, names[random.IntN(2)])
		content, _ := os.ReadFile(path)
		content = append(content[:random.IntN(len(content)+1)], bytes.Repeat([]byte{byte(random.Int())}, random.IntN(5*blockSize)+1)...)
		content[random.IntN(len(content))]++
		must(t, os.WriteFile(path, content, 0o600))
		if random.IntN(10) == 0 {
			must(t, os.Remove(path))
		}
		delta, err := from.Capture()
		must(t, err)
		must(t, to.Apply(delta))
		for _, name := range names {
			want, wantErr := os.ReadFile(filepath.Join(from.Home, name))
			if got, err := os.ReadFile(filepath.Join(to.Home, name)); !bytes.Equal(got, want) || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s differs: %v, %v", name, err, wantErr)
			}
		}
	}
}

func TestAnAppendStoresOnlyItsBlocks(t *testing.T) {
	folder := &Folder{Home: t.TempDir(), Pattern: "*"}
	var delta Delta
	for _, size := range []int{100 * blockSize, 100*blockSize + 5} {
		err := os.WriteFile(filepath.Join(folder.Home, "log"), make([]byte, size), 0o600)
		must(t, err)
		delta, err = folder.Capture()
		must(t, err)
	}
	if parts := delta.Files[0].Parts; len(parts) != 1 || len(parts[0].Data) != 5 {
		t.Errorf("%d parts were stored, want one of 5 bytes", len(parts))
	}
}

func TestBadDeltasAreRefused(t *testing.T) {
	for want, delta := range map[string]Delta{
		"upgrade Surehand":   {Format: "session/v2"},
		"is no session file": {format, []File{{Path: "hooks.json"}}},
		"too large":          {format, []File{{Path: "a.db", Size: MaxBytes + 1}}},
		"escapes":            {format, []File{{Path: "../a.db"}}},
		"lies outside it":    {format, []File{{Path: "a.db", Size: 1, Parts: []Part{{Offset: 1, Data: []byte("x")}}}}},
	} {
		folder := &Folder{Home: t.TempDir(), Pattern: "**/*.db"}
		if err := folder.Apply(delta); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnOversizedDeltaIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "delta")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Truncate(path, maxStoredBytes+1))
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "over 128 MiB") {
		t.Errorf("got %v", err)
	}
}
