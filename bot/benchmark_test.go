//go:build ci

package bot_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
)

const senders = 16

func onEachDatabase(b *testing.B, benchmark func(b *testing.B, url string)) {
	b.Run("sqlite", func(b *testing.B) { benchmark(b, storetest.SQLite(b)) })
	b.Run("postgres", func(b *testing.B) { benchmark(b, storetest.StartPostgres(b).URL) })
}

// BenchmarkIntake sends distinct comments as fast as they are answered, while the bot's workers run. In "commands"
// each is a command, and so is dispatched too.
func BenchmarkIntake(b *testing.B) {
	b.Run("bare", func(b *testing.B) { flood(b, startBare(b), "Looks good to me.") })
	b.Run("talk", func(b *testing.B) {
		onEachDatabase(b, func(b *testing.B, url string) {
			issue := newIssue(apptest.NewUnchecked(b))
			flood(b, startBot(b, botEnvironment(b, issue.github, url)), "Looks good to me.")
		})
	})
	b.Run("commands", func(b *testing.B) {
		onEachDatabase(b, func(b *testing.B, url string) {
			issue := newIssue(apptest.NewUnchecked(b))
			// The stand-in runs git for a dispatch, on the same cores. These answers cost it nothing, and the bot as much.
			issue.github.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				switch {
				case strings.HasSuffix(r.URL.Path, "/dispatches"):
					w.WriteHeader(http.StatusNoContent)
				case strings.HasSuffix(r.URL.Path, "/reactions"):
					fmt.Fprint(w, "{}")
				default:
					next.ServeHTTP(w, r)
				}
			})
			flood(b, startBot(b, botEnvironment(b, issue.github, url)), "/surehand fix it")
		})
	})
}

// BenchmarkDispatch times one command after another, from sending it until GitHub has its dispatch.
func BenchmarkDispatch(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, url string) {
		issue, dispatched := newIssue(apptest.NewUnchecked(b)), make(chan time.Time, 1)
		issue.github.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(w, r)
			if strings.HasSuffix(r.URL.Path, "/dispatches") {
				dispatched <- time.Now()
			}
		})
		p := startBot(b, botEnvironment(b, issue.github, url))
		var waits []time.Duration
		for b.Loop() {
			request := p.webhook(issue.comment("/surehand fix it"))
			start := time.Now()
			p.expect(request, 202, "stored")
			select {
			case at := <-dispatched:
				waits = append(waits, at.Sub(start))
			case <-time.After(time.Minute):
				b.Fatalf("no dispatch:\n%s", p.log())
			}
		}
		reportWaits(b, waits)
	})
}

func startBare(b *testing.B) *process {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	file, err := listener.File()
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	command := exec.Command(os.Args[0])
	command.Env, command.ExtraFiles = []string{bareVariable + "=1"}, []*os.File{file}
	p := startProcess(b, command)
	p.url = "http://" + listener.Addr().String()
	p.expect(p.request("POST", "/webhook", nil), 401, "")
	return p
}

func flood(b *testing.B, p *process, text string) {
	before, after := realComment(b, text)
	waits := make([]time.Duration, b.N)
	var sent atomic.Int64
	var sending sync.WaitGroup
	b.ResetTimer()
	for range senders {
		sending.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				request := p.webhook(apptest.Delivery{GUID: fmt.Sprintf("%08x-0000-4000-8000-%012x", rand.Uint32(), n), Event: "issue_comment",
					Payload: slices.Concat(before, fmt.Append(nil, n), after)})
				start := time.Now()
				if status, body := p.do(request); status != http.StatusAccepted || strings.Contains(body, "already") {
					b.Errorf("got %d %s", status, body)
					return
				}
				waits[n-1] = time.Since(start)
			}
		})
	}
	sending.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "deliveries/s")
	b.ReportMetric(float64(len(before)+len(after))/1000, "payload-kB")
	reportWaits(b, waits)

	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(kibibytes*1024/1e6, "peak-MB")
}

func reportWaits(b *testing.B, waits []time.Duration) {
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
}

// realComment returns GitHub's largest example of a new comment, cut in two where the comment's id belongs.
func realComment(b *testing.B, text string) (before, after []byte) {
	var largest []byte
	for _, payload := range realPayloads(b)["issue_comment"] {
		if payload["action"] != "created" {
			continue
		}
		comment := payload["comment"].(map[string]any)
		comment["id"], comment["body"] = "ID", text
		comment["user"].(map[string]any)["login"] = apptest.Writer
		payload["sender"].(map[string]any)["login"] = apptest.Writer
		payload["repository"].(map[string]any)["full_name"] = "example/app"
		if data, _ := json.Marshal(payload); len(data) > len(largest) {
			largest = data
		}
	}
	before, after, _ = bytes.Cut(largest, []byte(`"ID"`))
	return before, after
}
