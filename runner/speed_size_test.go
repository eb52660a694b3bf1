package runner_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
)

const stepsOfAKind = 50

// stepKinds each use the file numbered n, and every repository has 100 of those.
var stepKinds = []struct {
	name string
	turn func(n int) modeltest.Turn
}{
	{"read", func(n int) modeltest.Turn { return bash("cat " + numberedFile(n)) }},
	{"edit", func(n int) modeltest.Turn {
		arguments := fmt.Sprintf(`{"path":%q,"old":"file","new":"edited"}`, numberedFile(n))
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "edit", Arguments: arguments}}}
	}},
	{"shell", func(n int) modeltest.Turn { return bash("echo more >> " + numberedFile(stepsOfAKind+n)) }},
}

// numberedFile puts 100 files in a folder, and 25 folders in a folder.
func numberedFile(n int) string { return fmt.Sprintf("src/p%d/d%d/f%d.txt", n/2500, n/100, n) }

func BenchmarkRepositorySizeOnHost(b *testing.B) {
	compareSizes(b, func(files tree) (*world, string) { return newWorld(b, files), "host" })
}

// compareSizes takes turns between a small and a large repository, so that a busy machine disturbs both alike.
func compareSizes(b *testing.B, create func(tree) (w *world, image string)) {
	sizes := []int{100, 50_000}
	worlds, images := map[int]*world{}, map[int]string{}
	for _, size := range sizes {
		files := tree{"docs/guide.md": "A guide.\n", "deps.lock": "1\n"}
		for n := range size {
			files[numberedFile(n)] = fmt.Sprintln("file", n)
		}
		worlds[size], images[size] = create(files)
	}
	for _, protect := range []struct{ name, globs string }{{"plain", ""}, {"protect-folder", "docs"}, {"protect-anywhere", `"**/*.lock"`}} {
		b.Run(protect.name, func(b *testing.B) {
			figures := samples{}
			for b.Loop() {
				for _, size := range sizes {
					w := worlds[size]
					w.t = b
					w.git("checkout", "-q", ".")
					w.write(tree{config.Path: "protect: [" + protect.globs + "]\n"})
					measureKinds(w, images[size], size, figures)
				}
			}
			figures.report(b)
		})
	}
}

func measureKinds(w *world, image string, size int, figures samples) {
	// Files younger than two seconds are read again at each look, as their times prove nothing yet.
	turns := []modeltest.Turn{bash("sleep 2"), bash("echo first > first.txt")}
	const firstWrite = 1
	// A command's parent is the worker.
	readClock := func() { turns = append(turns, bash(fmt.Sprint("cat /proc/$PPID/stat # ", len(turns)))) }
	readClock()
	for _, kind := range stepKinds {
		for n := range stepsOfAKind {
			turns = append(turns, kind.turn(n))
		}
		readClock()
	}
	w.play(turns...)
	run := w.run(0, "--image", image)
	equal(w.t, "the changed files", len(run.Changed), 2*stepsOfAKind+1)
	w.git("clean", "-qf", "first.txt")

	requests, answers := w.model.Requests(), w.heard("tool")
	took := func(step int) time.Duration { return requests[step+1].At.Sub(requests[step].At) }
	figures.addTime(fmt.Sprint("first-write-ms/", size), took(firstWrite))
	for i, kind := range stepKinds {
		before := firstWrite + 1 + i*(stepsOfAKind+1)
		after := before + stepsOfAKind + 1
		for step := before + 1; step < after; step++ {
			figures.addTime(fmt.Sprint(kind.name, "-ms/", size), took(step))
		}
		used := cpuInStat(w.t, answers[after]) - cpuInStat(w.t, answers[before])
		figures.addTime(fmt.Sprint(kind.name, "-worker-cpu-ms/", size), used/stepsOfAKind)
	}
}

// cpuInStat adds up the user and system time of a process and its children, from the text of /proc/PID/stat.
func cpuInStat(t testing.TB, stat string) (used time.Duration) {
	_, afterName, _ := strings.Cut(stat, ") ")
	for _, field := range strings.Fields(afterName)[11:15] {
		ticks, err := strconv.Atoi(field)
		must(t, err)
		used += time.Duration(ticks) * 10 * time.Millisecond
	}
	return used
}
