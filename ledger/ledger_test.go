package ledger_test

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
)

func TestMain(m *testing.M) {
	if path := os.Getenv("LEDGER_TEST_HOLD"); path != "" {
		holdUntilKilled(path)
	}
	if path := os.Getenv("LEDGER_TEST_DIE"); path != "" {
		dieInOnce(path, os.Args[1] == "after")
	}
	os.Exit(m.Run())
}

func holdUntilKilled(path string) {
	book, err := ledger.Open(path)
	if err != nil {
		panic(err)
	}
	task, err := book.Acquire("held", ledger.Claim{})
	if err != nil {
		panic(err)
	}
	if err := task.Append(ledger.Entry{Kind: ledger.Intended, Effect: 1}, ledger.Entry{Kind: ledger.Started, Effect: 1}); err != nil {
		panic(err)
	}
	fmt.Println("holding")
	_, _ = io.Copy(io.Discard, os.Stdin)
	task.Release()
	os.Exit(0)
}

func open(t testing.TB, path string) *ledger.Ledger {
	t.Helper()
	book, err := ledger.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { book.Close() })
	return book
}

func acquire(t testing.TB, book *ledger.Ledger, id string, claim ledger.Claim) *ledger.Task {
	t.Helper()
	task, err := book.Acquire(id, claim)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(task.Release)
	return task
}

func TestEntriesComeBackAsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name", "ledger.db")
	task := acquire(t, open(t, path), "a", ledger.Claim{Scope: "here"})
	if err := task.Append(ledger.Entry{Kind: "note", Data: []byte(`{"text":"é"}`)}, ledger.Entry{Kind: ledger.Intended, Effect: 1}); err != nil {
		t.Fatal(err)
	}
	read, err := open(t, path).Entries("a")
	if err != nil || len(read) != 2 || !reflect.DeepEqual(read, task.Entries()) {
		t.Fatalf("read %v, %v; wrote %v", read, err, task.Entries())
	}
}

func TestAStepThatCouldRepeatAnEffectIsRefusedWhole(t *testing.T) {
	for name, history := range map[string][]ledger.Kind{
		"after done":          {ledger.Intended, ledger.Started, ledger.Done, ledger.Started},
		"after unknown":       {ledger.Intended, ledger.Started, ledger.Unknown, ledger.Started},
		"after landed":        {ledger.Intended, ledger.Started, ledger.Unknown, ledger.Landed, ledger.Started},
		"before approval":     {ledger.Intended, ledger.Waiting, ledger.Started},
		"after denial":        {ledger.Intended, ledger.Waiting, ledger.Denied, ledger.Started},
		"approved twice":      {ledger.Intended, ledger.Waiting, ledger.Approved, ledger.Approved},
		"approved as unknown": {ledger.Intended, ledger.Started, ledger.Unknown, ledger.Approved},
		"never intended":      {ledger.Started},
	} {
		t.Run(name, func(t *testing.T) {
			book := open(t, filepath.Join(t.TempDir(), "ledger.db"))
			task := acquire(t, book, "a", ledger.Claim{})
			var entries []ledger.Entry
			for _, kind := range history {
				entries = append(entries, ledger.Entry{Kind: kind, Effect: 1})
			}
			if err := task.Append(entries...); err == nil {
				t.Fatal("the last step was accepted")
			}
			if stored, _ := book.Entries("a"); len(stored) != 0 {
				t.Fatalf("%d entries were stored", len(stored))
			}
			if err := task.Append(entries[:len(entries)-1]...); err != nil {
				t.Fatalf("the steps before it were refused: %v", err)
			}
		})
	}
}

func TestALiveDriverIsNamedAndADeadOneReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	holder := exec.Command(os.Args[0])
	holder.Env = append(os.Environ(), "LEDGER_TEST_HOLD="+path)
	stdin, _ := holder.StdinPipe()
	defer stdin.Close()
	stdout, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	book := open(t, path)
	_, err := book.Acquire("held", ledger.Claim{})
	if held, ok := errors.AsType[*ledger.HeldError](err); !ok || held.PID != holder.Process.Pid {
		t.Fatalf("got %v, want process %d named", err, holder.Process.Pid)
	}

	_ = holder.Process.Kill()
	_ = holder.Wait()
	if tasks, _ := book.Tasks(); len(tasks) != 1 || tasks[0].PID != 0 {
		t.Fatalf("the dead driver is listed as alive: %v", tasks)
	}
	if entries := acquire(t, book, "held", ledger.Claim{}).Entries(); len(entries) != 2 || entries[1].Kind != ledger.Started {
		t.Fatalf("the killed driver's entries are %v", entries)
	}
}

func TestTakeoverFencesTheOldDriver(t *testing.T) {
	book := open(t, filepath.Join(t.TempDir(), "ledger.db"))
	old := acquire(t, book, "a", ledger.Claim{})
	current := acquire(t, book, "a", ledger.Claim{Takeover: true})
	if err := old.Append(ledger.Entry{Kind: "note"}); !errors.Is(err, ledger.ErrFenced) {
		t.Fatalf("the old driver's write gave %v", err)
	}
	old.Release()
	if _, err := book.Acquire("a", ledger.Claim{}); err == nil {
		t.Fatal("releasing the old driver freed the task")
	}
	if err := current.Append(ledger.Entry{Kind: "note"}); err != nil {
		t.Fatal(err)
	}
}

func TestOneOfManyRacingDriversWins(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	won := make(chan *ledger.Task, 8)
	var racers sync.WaitGroup
	for range cap(won) {
		racers.Go(func() {
			book, err := ledger.Open(path)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(func() { book.Close() })
			if task, err := book.Acquire("a", ledger.Claim{}); err == nil {
				won <- task
			} else if _, held := errors.AsType[*ledger.HeldError](err); !held {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if len(won) != 1 {
		t.Fatalf("%d drivers hold the task", len(won))
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec("PRAGMA user_version = 99"); err != nil {
		t.Fatal(err)
	}
	db.Close()
	if _, err := ledger.Open(path); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Fatalf("got %v", err)
	}
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	book, long := open(t, filepath.Join(t.TempDir(), "ledger.db")), strings.Repeat("x", 4097)
	task := acquire(t, book, long[1:], ledger.Claim{Scope: long[1:]})
	_, id := book.Acquire(long, ledger.Claim{})
	_, scope := book.Acquire("a", ledger.Claim{Scope: long})
	data := task.Append(ledger.Entry{Kind: "note"}, ledger.Entry{Kind: "note", Data: make([]byte, 256<<20+1)})
	for what, err := range map[string]error{"id": id, "scope": scope, "data": data} {
		if err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("too much %s gave %v", what, err)
		}
	}
	if stored, err := book.Entries(task.ID()); err != nil || len(stored) != 0 {
		t.Errorf("%d entries were stored, %v", len(stored), err)
	}
}

func TestAnUnreadableTaskNamesTheLedgerOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	book := open(t, path)
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("DROP TABLE entries"); err != nil {
		t.Fatal(err)
	}
	if _, err := book.Acquire("a", ledger.Claim{}); err == nil || strings.Count(err.Error(), path) != 1 {
		t.Errorf("got %v", err)
	}
}
