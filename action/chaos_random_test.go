//go:build linux && ci

package action_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	wantedKills = flag.Int("kills", 20, "how many random kills TestChaosAtRandom makes")
	chaosSeed   = flag.Uint64("seed", 1, "the seed of TestChaosAtRandom")
)

// TestChaosAtRandom counts only the kills that hit. The seed fixes each task's strikes, but not the machine's timing.
func TestChaosAtRandom(t *testing.T) {
	t.Parallel()
	var tasks, kills, onRunners atomic.Int64
	var lanes sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		lanes.Go(func() {
			for kills.Load() < int64(*wantedKills) && tasks.Load() < int64(*wantedKills) && !t.Failed() {
				o := randomOrdeal(*chaosSeed, uint64(tasks.Add(1)))
				t.Run(o.name, func(t *testing.T) {
					r := o.undergo(t)
					r.wantEachOnce()
					if kills.Add(int64(len(r.dealt))); o.onRunner {
						onRunners.Add(int64(len(r.dealt)))
					}
				})
			}
		})
	}
	lanes.Wait()
	t.Logf("-seed=%d: %d kills in %d tasks, %d of them with the disk deleted", *chaosSeed, kills.Load(), tasks.Load(), onRunners.Load())
	if kills.Load() < int64(*wantedKills) {
		t.Errorf("want %d kills", *wantedKills)
	}
}

func randomOrdeal(seed, number uint64) ordeal {
	dice := rand.New(rand.NewPCG(seed, number))
	o := ordeal{name: fmt.Sprint("seed ", seed, " task ", number), effects: slices.Clone(everyKind), onRunner: number%3 == 0, rerun: dice.IntN(2) == 0}
	dice.Shuffle(len(o.effects), func(i, j int) { o.effects[i], o.effects[j] = o.effects[j], o.effects[i] })
	for range 10 {
		s := randomStrike(dice, o.onRunner)
		s.mayMiss = true
		o.strikes = append(o.strikes, s)
	}
	return o
}

// randomStrike aims near the start of a leg, so that one task can take many.
func randomStrike(dice *rand.Rand, onRunner bool) strike {
	within := func(limit time.Duration) time.Duration { return 1 + time.Duration(dice.Int64N(int64(limit))) }
	who, sides := pick(dice, supervisorOnly, withWorker, powerCut), 6
	if onRunner {
		who, sides = powerCut, 9
	}
	switch dice.IntN(sides) {
	case 0, 1:
		return strike{point: pick(dice, "replied", "intended", "started", "stored", "ran", "done")}
	case 2:
		return strike{event: "start", delay: within(150 * time.Millisecond), victims: who}
	case 3, 4, 5:
		return strike{event: "model request", skip: dice.IntN(2), delay: within(40 * time.Millisecond), victims: who}
	case 6, 7:
		return strike{event: pick(dice, "before ", "after ") + pick(dice, "create", "upload", "finalize"), skip: dice.IntN(4)}
	}
	return strike{job: pick(dice, "admit", "publish"), event: "start", delay: within(200 * time.Millisecond)}
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }
