//go:build ci && containers

package action_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/api/types/events"
	"github.com/moby/moby/client"
)

// With -v this also prints our share of the run's time, which it does not judge. Setup and the check do next to nothing.
// The engine has no network, so nothing can be pulled, and the files of an image that was built would show as new.
func TestActInstallsNothingForTheBuiltInRuntime(t *testing.T) {
	// The user is given some of the image's files, which changes their status but not their content.
	listNewFiles := fmt.Sprintf(`find / -regex '/\(proc\|sys\|dev\|workspace\|.surehand/shadow\)' -prune -o `+
		`! -type d \( -newermt @%d -o -path '/.surehand/*' \) -printf 'found %%p\n'`,
		time.Now().Unix())
	p := newActProject(t, brokenGoProject(), "setup: [touch /tmp/by-setup]", doing(listNewFiles, fixSum))

	began := time.Now()
	p.start(map[string]string{"task": "Make Sum add.", "accept": "grep 'a + b' sum.go"}).wait("success", "success", "success")
	whole := time.Since(began)

	wantAll(t, "the pull request", p.pullRequest().Body, "PASS")
	forTheGate := []string{"/.surehand/authorities.", "/.surehand/added.pem", "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/certs/java/cacerts", "/etc/apt/apt.conf.d/00surehand",
		"/usr/local/share/ca-certificates/surehand-", "/etc/pki/ca-trust/source/anchors/surehand-", "/etc/pki/trust/anchors/surehand-"}
	added := slices.DeleteFunc(findings(p.firstToolAnswer()), func(line string) bool {
		byEngine := []string{"/etc/hostname", "/etc/hosts", "/etc/mtab", "/etc/resolv.conf", "/run/.containerenv"}
		path := strings.TrimPrefix(line, "found ")
		if slices.ContainsFunc(forTheGate, func(start string) bool { return strings.HasPrefix(path, start) }) {
			return true
		}
		// A snapshot carries copies of the engine's files. Go counts its own runs, such as the one that finds its registry.
		return slices.Contains(byEngine, path) || strings.HasPrefix(path, "/.surehand/carried/") || strings.HasPrefix(path, "/root/.config/go/telemetry/")
	})
	slices.Sort(added)
	want := []string{"found /.surehand/prepared", "found /.surehand/surehand", "found /etc/gitconfig", "found /etc/group", "found /etc/passwd", "found /tmp/by-setup"}
	if !slices.Equal(added, want) {
		t.Errorf("beyond its image the sandbox has %q, want only %q", added, want)
	}

	steps := p.stepTimes(began)
	if len(steps) != 3 {
		t.Fatalf("the action ran %d times, want 3", len(steps))
	}
	ours := steps[0] + steps[1] + steps[2]
	t.Logf("our share: %.1f s (admit %.1f, run %.1f, publish %.1f); act's: %.1f s",
		ours.Seconds(), steps[0].Seconds(), steps[1].Seconds(), steps[2].Seconds(), (whole - ours).Seconds())
}

// stepTimes gives how long each container of the action's image ran, by the engine's own log.
func (p *actProject) stepTimes(since time.Time) (times []time.Duration) {
	log := p.engine.Events(p.t.Context(), client.EventsListOptions{Since: since.Format(time.RFC3339Nano), Until: time.Now().Add(time.Second).Format(time.RFC3339Nano)})
	started := map[string]int64{}
	for {
		select {
		case event := <-log.Messages:
			if event.Action == events.ActionStart && strings.Contains(event.Actor.Attributes["image"], actImage) {
				started[event.Actor.ID] = event.TimeNano
			} else if at, ours := started[event.Actor.ID]; ours && event.Action == events.ActionDie {
				times = append(times, time.Duration(event.TimeNano-at))
			}
		case <-log.Err:
			return times
		}
	}
}
