//go:build ci && containers

package runner_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func countSnapshots(t testing.TB, image string) (count int) {
	engine, err := client.New(client.FromEnv)
	must(t, err)
	defer engine.Close()
	filters := client.Filters{}.Add("label", "test-image="+image)
	list, err := engine.ImageList(context.Background(), client.ImageListOptions{All: true, Filters: filters})
	must(t, err)
	for _, item := range list.Items {
		if item.Labels["surehand.sandbox"] != "" {
			count++
		}
	}
	return count
}

func TestSandboxSetupRunsOnceAndItsResultIsKept(t *testing.T) {
	registry := newSite(t, "203.0.113.1", "a package")
	w, image := newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_IMAGE"), "RUN mkdir /cache && touch /cache/old\nVOLUME /cache",
		tree{".gitignore": "deps\n", "answer.txt": "41\n", "lock.txt": "base\n", "docs/index": "", config.Path: fmt.Sprintf(`setup:
  - %q
  - rm /cache/old; echo made | tee /cache/new /opt/tool /dev/shm/a lock.txt; echo $http_proxy $HOSTNAME >~/settings; export MADE=yes; unset LANG
  - sleep 600 &
`, "mkdir deps; "+registry.fetch()+" >deps/a"), "test.sh": `
test "$(echo $(cat deps/a /cache/* /opt/tool /dev/shm/a) $(ls /cache) $MADE $LANG $(whoami))" = "a package made made made new yes surehand"
test "$(cat ~/settings)" = "$http_proxy $(cat /etc/hostname)"
test "$(cat lock.txt)" = base; test ! lock.txt -ot test.sh; test ! test.sh -nt deps/a; git diff-index --quiet HEAD
echo check | tee -a deps/a /cache/new /opt/tool
`})
	w.play(modeltest.Bash("echo agent | tee deps/a /cache/new /opt/tool; echo 42 >answer.txt; touch docs/added"))

	e := w.run(0, "--image", image, "--accept", "bash -ex test.sh").expect(result.Pass, result.Clean, "answer.txt", "docs/added")

	equal(t, "the baseline's success", e.Baseline.Passed(), true)
	equal(t, "the number of setups", registry.visits.Load(), 1)
	equal(t, "the number of snapshots left", countSnapshots(t, image), 0)
	contains(t, strings.Join(e.Notes, "\n"), "Setup changed tracked files, such as lock.txt", "left `sleep` running", "`services`")
}

func TestSandboxNeverJudgesWhatSetupBuiltFromTheBase(t *testing.T) {
	for name, c := range map[string]struct {
		setup, change, want string
		setups              int
	}{
		"source":                       {"mkdir -p /opt/app; cp -rn src/. /opt/app", "git mv src/old src/new", "new", 2},
		"a longer manifest":            {"mkdir -p /opt/app; touch /opt/app/$(tail -1 go.mod)", "echo new >>go.mod", "new old", 2},
		"a manifest that lost a line":  {"mkdir -p /opt/app; touch /opt/app/$(cat go.mod)", "echo new >go.mod", "new", 2},
		"a setup that can't run twice": {"mkdir /opt/app && touch /opt/app/$(tail -1 go.mod)", "echo new >>go.mod", "new", 3},
	} {
		t.Run(name, func(t *testing.T) {
			w, image := newSandboxWorld(t, tree{"src/old": "", "go.mod": "old\n", config.Path: fmt.Sprintf("setup: [%q, 'export N=${N}1']\nbudget: {hunk_minutes: 0}\n", c.setup)})
			w.play(modeltest.Bash(c.change))
			e := w.run(0, "--image", image, "--accept", "touch /opt/app/* && echo $(ls /opt/app) $N $(id -un)")
			equal(t, "what the baseline saw", e.Baseline.Output, "old 1 surehand\n")
			equal(t, "what the check saw", e.Check.Output, c.want+" 1 surehand\n")
			equal(t, "the number of setups", strings.Count(e.stderr.String(), "Setup: mkdir"), c.setups)
		})
	}
}

func TestSandboxSetupRunsAgainOnlyIfItUsedAService(t *testing.T) {
	for setup, want := range map[string]int{"curl -s localhost:8000/migrated >/dev/null": 3, "touch /opt/made": 1} {
		t.Run(setup, func(t *testing.T) {
			w, image := newSandboxWorld(t, tree{"answer.txt": "41\n", config.Path: fmt.Sprintf(
				"setup: [%q]\nservices: {db: {image: %q, port: 8000, command: [python3, -m, http.server]}}\n", setup, os.Getenv("SUREHAND_TEST_IMAGE"))})
			w.play(modeltest.Bash("echo 42 >answer.txt"))
			e := w.run(0, "--image", image, "--accept", "curl -fsS db:8000 >/dev/null").expect(result.Pass, result.Clean, "answer.txt")
			equal(t, "the number of setups", strings.Count(e.stderr.String(), "Setup: "), want)
		})
	}
}

func TestSandboxSnapshotOfAKilledRunGoesAtTheNextStart(t *testing.T) {
	bell := newSite(t, "203.0.113.1", "")
	w, image := newSandboxWorld(t, tree{config.Path: fmt.Sprintf("setup: touch /opt/made\nnetwork: {read: [%q]}\naccept: cat /opt/made answer.txt\n", bell.host)})
	w.play(modeltest.Bash("echo 42 >answer.txt"), modeltest.Bash(`test "$(`+bell.fetch()+`)" || sleep 5`))
	e := w.start("run", task, "--image", image)
	eventually(t, "the agent's command", func() bool { return bell.visits.Load() > 0 })
	equal(t, "the number of snapshots", countSnapshots(t, image), 1)
	must(t, e.cmd.Process.Kill())
	e.wait(-1)

	w.resume(0).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the number of snapshots left", countSnapshots(t, image), 0)
}

func TestSandboxSpendsNothingOnASetupThatReadsNoFile(t *testing.T) {
	w, image := newSandboxWorld(t, tree{config.Path: "setup: cat wrong-name.txt\naccept: 'true'\n"})
	w.play()
	e := w.start("run", "Fix the failing install", "--json", "--image", image).wait(1)
	contains(t, e.Reason, "wrong-name.txt: No such file")
	equal(t, "the number of requests", len(w.model.Requests()), 0)
}

// BenchmarkSandboxLeg times a whole leg whose setup takes 30 s and leaves 300 MB in 30,000 files, and whose check takes
// 5 s. ratio is to one setup and two checks, and its target is 1.5. s-per-copy is what a check costs besides its command.
func BenchmarkSandboxLeg(b *testing.B) {
	const setup = `sleep 30 & mkdir deps; cd deps; for d in {1..300}; do mkdir $d; head -c 1000000 /dev/urandom | split -b 10000 - $d/; done; wait`
	w, image := newSandboxWorld(b, tree{".gitignore": "deps\n", "answer.txt": "41\n", config.Path: fmt.Sprintf("setup: %q\n", setup)})
	w.play(modeltest.Bash("echo 42 >>answer.txt"))
	program, spent := programtest.Path(b), map[string]time.Duration{}
	for b.Loop() {
		// A slow machine would use up the patience of start.
		leg := exec.Command(program, "run", task, "--image", image, "--accept", "test -s deps/300/aa && sleep 5")
		leg.Dir, leg.Env = w.repo, w.env
		log, err := leg.StderrPipe()
		must(b, errors.Join(err, leg.Start()))
		stage, began := "", time.Now()
		for lines := bufio.NewScanner(log); lines.Scan(); began = time.Now() {
			spent[stage] += time.Since(began)
			stage, _, _ = strings.Cut(lines.Text(), " ")
		}
		must(b, leg.Wait())
	}
	each := func(total time.Duration) float64 { return total.Seconds() / float64(b.N) }
	b.ReportMetric(each(b.Elapsed())/(30+2*5), "ratio")
	b.ReportMetric(each(spent["Setup:"]), "s-setup")
	b.ReportMetric(each(spent["Keeping"]), "s-snapshot")
	b.ReportMetric(each(spent["Baseline:"])-5, "s-per-copy")
}
