//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestAContenderThatSkipsTheTaskGetsNoFigures(t *testing.T) {
	idle := contender{name: "Idle", start: func(string) (args, env []string) { return []string{"true"}, nil }}
	var out strings.Builder
	if err := compare(&out, []contender{idle}, 1); err == nil || !strings.Contains(err.Error(), "Idle: it made 0 requests") || out.Len() > 0 {
		t.Errorf("got %v and %q", err, &out)
	}
}

func TestTheTableComparesMediansWithTheBestOther(t *testing.T) {
	starts := func(milliseconds ...time.Duration) (runs []figures) {
		for _, start := range milliseconds {
			runs = append(runs, figures{start: start * time.Millisecond})
		}
		return runs
	}
	var out strings.Builder
	err := printTable(&out, []contender{{ours: true}, {ours: true}, {}, {}}, [][]figures{starts(90, 10, 1), starts(5), starts(70), starts(20, 40, 50)})
	if row := "Time to first request, ms 10.0 5.0 70.0 40.0 4.0 8.0"; err != nil || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), row) {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

func TestMemoryIncludesChildrenAndCountsAProgramOnce(t *testing.T) {
	alone := peakMemory(os.Getpid())
	for range 2 {
		child := exec.CommandContext(t.Context(), "sleep", "60")
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = child.Wait() }) // the context has killed it
	}
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		all := peakMemory(os.Getpid())
		if alone.shared == alone.summed && all.shared > alone.shared && all.summed > all.shared {
			return
		} else if time.Since(began) > time.Minute {
			t.Fatalf("alone %+v, with two children %+v", alone, all)
		}
	}
}
