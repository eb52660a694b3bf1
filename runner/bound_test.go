//go:build ci

package runner_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model/providertest"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestAModelThatTheTableLacksKeepsToTheBudget(t *testing.T) {
	w := newWorld(t, nil)
	w.setenv("SUREHAND_MODEL=anthropic/claude-next", "SUREHAND_BASE_URL=")
	server := providertest.Start(t, "anthropic", func(request providertest.Request) providertest.Answer {
		return providertest.Answer{Turn: logs(strings.Repeat("word", 500) + fmt.Sprint(len(request.Messages)))}
	})
	w.setenv("ANTHROPIC_API_KEY=anthropic-first-key", "ANTHROPIC_BASE_URL="+strings.TrimSuffix(server.URL, "/v1"))
	e := w.run(1, "--budget", "1").expect(result.NotChecked, result.Limit, "log")
	contains(t, e.Reason, "budget.task_usd is 1", "dearest price, $15 in and $75 out", "models[].price")
	contains(t, e.Used.Cost(), fmt.Sprintf("for %d of %[1]d requests (estimated)", len(server.Requests())))
	if usd := e.Used.USD(); usd > 1 || usd < 0.6 {
		t.Errorf("the task spent $%g", usd)
	}
}

func TestFailedRepliesCountAgainstTheBudget(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ending string
		exact  bool
	}{
		"stated":   {`data: {"error":{"message":"Overloaded"},"usage":{"prompt_tokens":%d,"completion_tokens":10}}`, true},
		"unstated": {`data: {"choices":[{"delta":{"content":"%d"}}]}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			var turns, billed atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				tokens, turn := r.ContentLength/4, turns.Add(1)
				billed.Add(100*tokens + 10)
				if turn%2 == 0 {
					fmt.Fprintf(out, c.ending+"\n\n", tokens)
					return
				}
				fmt.Fprintf(out, `{"choices":[{"finish_reason":"stop","message":{"tool_calls":[{"function":{"name":"bash","arguments":{"command":"echo %d"}}}]}}],`+
					`"usage":{"prompt_tokens":%d,"completion_tokens":10}}`, turn, tokens)
			}))
			t.Cleanup(server.Close)
			w := newWorld(t, tree{config.Path: priced + "budget: {task_usd: 0.5}"})
			w.setenv("SUREHAND_BASE_URL=" + server.URL)
			used, bill := w.run(1).expect(result.NotChecked, result.Limit).Used, float64(billed.Load())/1e6
			if bill > 0.5 || used.USD() < bill-1e-9 || c.exact && math.Abs(used.USD()-bill) > 1e-9 || used.Requests+used.PricedFailures != int(turns.Load()) || used.PricedFailures == 0 {
				t.Errorf("the bill is $%g for %d requests, and the report says %s", bill, turns.Load(), used.Cost())
			}
		})
	}
}

func TestARequestThatASignalCutsShortCounts(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, tree{config.Path: priced + "budget: {task_usd: 0.35}"})
			var asked, billed atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				billed.Add(100 * r.ContentLength / 4)
				asked.Add(1)
				<-r.Context().Done()
			}))
			t.Cleanup(server.Close)
			w.setenv("SUREHAND_BASE_URL=" + server.URL)
			for args := []string{"run", task}; asked.Load() < 10; args = []string{"resume"} {
				before, e := asked.Load(), w.start(args...)
				var ended atomic.Bool
				go func() {
					_ = e.cmd.Wait()
					ended.Store(true)
				}()
				eventually(t, "a request or a stop", func() bool { return asked.Load() > before || ended.Load() })
				if asked.Load() == before {
					contains(t, e.stdout.String(), "budget.task_usd is 0.35")
					break
				}
				must(t, e.cmd.Process.Signal(signal))
				eventually(t, "the end", ended.Load)
			}
			if bill := float64(billed.Load()) / 1e6; bill > 0.35 || asked.Load() < 2 {
				t.Fatalf("%d requests were billed $%g", asked.Load(), bill)
			}
			contains(t, w.output(0, "cost"), fmt.Sprintf("for %d failed requests (estimated)", asked.Load()))
		})
	}
}

func TestAPolicyStopEndsTheTaskForGood(t *testing.T) {
	t.Parallel()
	for _, failure := range []providertest.Failure{providertest.Misaligned, providertest.MisalignedInStream} {
		t.Run(string(failure), func(t *testing.T) {
			w := newWorld(t, nil)
			w.setenv("SUREHAND_MODEL=", "SUREHAND_BASE_URL=", "OPENAI_API_KEY_2=openai-second-key")
			first, spare := w.provide("openai", failingOnce(failure, 0, threeSteps)), w.provide("groq", threeSteps)
			for _, e := range []*execution{w.run(1, "--wait", "1m").expect(result.NotChecked, result.Other, "log"), w.resume(1)} {
				contains(t, e.Reason, "misalignment_policy_violation", "deleted data that it was told to keep", "start a new task")
				equal(t, "whether a policy stopped it", e.PolicyStop, true)
			}
			equal(t, "who was asked", askedAs(first, byKey)+askedAs(spare, byKey), "first first")
			equal(t, "what ran", w.read("log"), "one\n")
		})
	}
}

func TestAPolicyStopBesideTheConversationEndsTheTaskToo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings string
		answered int
	}{
		"at a pause": {"ask: {commands: [echo]}", 1},
		"at intake":  {"preset: thorough", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: c.settings})
			w.setenv("SUREHAND_MODEL=", "SUREHAND_BASE_URL=")
			server := w.provide("openai", failingAfter(c.answered, providertest.Misaligned, 0, threeSteps))
			e := w.run(1).expect(result.NotChecked, result.Other)
			equal(t, "whether a policy stopped it", e.PolicyStop, true)
			equal(t, "the requests", len(server.Requests()), c.answered+1)
			equal(t, "what it waits for", len(e.NeedsYou), 0)
		})
	}
}

func TestACallThatAStreamRepeatsRunsOnce(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"gemini", "openrouter"} {
		t.Run(provider, func(t *testing.T) {
			w := newWorld(t, nil)
			w.setenv("SUREHAND_MODEL=", "SUREHAND_BASE_URL=")
			w.provide(provider, func(request providertest.Request) providertest.Answer {
				answer := threeSteps(request)
				answer.Repeats = true
				return answer
			})
			w.run(0)
			equal(t, "what ran", w.read("log"), threeLines)
		})
	}
}

func TestAToolIsSentAgainOnlyIfItsConfigSaysThatIsSafe(t *testing.T) {
	t.Parallel()
	for setting, sends := range map[string]int64{"": 1, ", idempotency_key: true": 2} {
		t.Run(setting, func(t *testing.T) {
			var arrivals atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				if arrivals.Add(1) == 1 {
					out.WriteHeader(http.StatusBadGateway)
				}
			}))
			t.Cleanup(server.Close)
			w := newWorld(t, tree{config.Path: fmt.Sprintf("tools: [{name: deploy, description: Deploys., url: %q%s}]", server.URL, setting)})
			w.play(modeltest.Turn{Calls: []modeltest.Call{{Name: "deploy", Arguments: "{}"}}}, modeltest.Say("Done."))
			if sends == 1 {
				w.run(1).need("unknown")
				w.resume(1).need("unknown")
			} else {
				w.run(0)
			}
			equal(t, "the requests", arrivals.Load(), sends)
		})
	}
}
