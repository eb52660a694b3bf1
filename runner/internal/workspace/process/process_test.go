package process

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Run reaps every child, so no test here is parallel.
func TestMain(m *testing.M) {
	if err := AdoptOrphans(); err != nil {
		panic(err)
	}
	m.Run()
}

func run(t *testing.T, dir, script string, timeout time.Duration) Result {
	t.Helper()
	result, err := Run(t.Context(), dir, Command{Script: script, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEndings(t *testing.T) {
	for script, want := range map[string]Result{
		`echo a; echo b >&2; echo c > /dev/stdout; exit 3`: {ExitCode: 3, Output: "a\nb\nc\n"},
		`printf '\0\377\033[31mé\033[0m\a'`:                {Output: `\x00\xffé\x07`},
		`read -r answer`:                                   {ExitCode: 1},
		`{ read -r answer < /dev/tty; } 2>/dev/null`:       {ExitCode: 1},
		`yes | head -1`:                                    {Output: "y\n"},
		`kill -9 0`:                                        {ExitCode: 137},
		"exec >&- 2>&-; : " + strings.Repeat("x", MaxCommandBytes-20): {},
	} {
		if got := run(t, t.TempDir(), script, time.Minute); !reflect.DeepEqual(got, want) {
			t.Errorf("%.60s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestAFloodKeepsBothEnds(t *testing.T) {
	got := run(t, t.TempDir(), `echo first; head -c 100000000 /dev/zero; echo last`, time.Minute).Output
	if !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "last\n") || !strings.Contains(got, "of 100000011 bytes") || len(got) > 70_000 {
		t.Errorf("got %d bytes: %.100s", len(got), got)
	}
}

func TestOutputIsTheSameInAnyPieces(t *testing.T) {
	text := strings.Repeat("0123456789\n", 5000)
	var whole Output
	_, _ = whole.Write([]byte(text))
	for _, size := range []int{1, 7, headBytes, tailBytes, tailBytes + 1} {
		var pieces Output
		for at := 0; at < len(text); at += size {
			_, _ = pieces.Write([]byte(text[at:min(at+size, len(text))]))
		}
		if pieces.String() != whole.String() || cap(pieces.tail) > 2*tailBytes {
			t.Errorf("pieces of %d bytes give other text, or hold %d bytes", size, cap(pieces.tail))
		}
	}
}

func TestWhatNeverEndsIsStopped(t *testing.T) {
	for _, script := range []string{`yes`, `trap '' TERM; while :; do sleep 1; done`, `kill -STOP $$`, `mkfifo p; cat p`} {
		if got := run(t, t.TempDir(), script, 200*time.Millisecond); !got.TimedOut || got.ExitCode == 0 {
			t.Errorf("%s: timed out %v, exit code %d", script, got.TimedOut, got.ExitCode)
		}
	}
}

func TestNoChildSurvives(t *testing.T) {
	for _, start := range []string{`bash loop &`, `nohup bash loop >/dev/null 2>&1 & disown;`, `(setsid bash loop &);`,
		`set -m; bash loop &`, `trap '' TERM; setsid bash -c 'setsid bash loop & wait' &`} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "loop"), []byte(`echo $$ > pid; while :; do echo tick; sleep 0.05; done`), 0o600); err != nil {
			t.Fatal(err)
		}
		got := run(t, dir, start+` until [ -s pid ]; do sleep 0.01; done`, time.Minute)
		if !got.LeftChildren || got.TimedOut || got.ExitCode != 0 {
			t.Errorf("%s: got %+v", start, got)
		}
		needGone(t, dir)
	}
}

func TestCancellingStopsTheCommand(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if pid, _ := os.ReadFile(filepath.Join(dir, "pid")); len(pid) > 0 {
				cancel()
			}
		}
	}()
	got, err := Run(ctx, dir, Command{Script: `setsid sleep 600 & echo $! > pid; wait`, Timeout: time.Minute})
	if !errors.Is(err, context.Canceled) || got.TimedOut {
		t.Errorf("got %+v, %v", got, err)
	}
	needGone(t, dir)
}

func needGone(t *testing.T, dir string) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(dir, "pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("process %q is not gone", text)
	}
}
