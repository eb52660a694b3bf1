//go:build ci

package runner_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/internal/model/providertest"
	"github.com/surehand-dev/surehand/runner/result"
)

// One run meets every provider that has the failure, and ends at Ollama.
func TestEachFailureIsToldApart(t *testing.T) {
	testEachFailureIsToldApart(t, programtest.Sample)
}

func testEachFailureIsToldApart(t *testing.T, part programtest.Part) {
	t.Parallel()
	for failure, want := range map[providertest.Failure]struct {
		cause string
		tries int
	}{
		providertest.RateLimit: {"is rate limited", 1},
		providertest.DailyCap:  {"has used up its daily allowance", 1},
		providertest.NoCredit:  {"is out of credit", 1},
		providertest.BadKey:    {"refused the key", 1},
		providertest.Overflow:  {"cannot take a request this long", 1},
		providertest.Overload:  {"is overloaded or failing", 3},
		providertest.InStream:  {"(is overloaded or failing|gave no complete reply)", 3},
	} {
		part.Run(t, failure == providertest.RateLimit || failure == providertest.NoCredit, string(failure), func(t *testing.T) {
			w := newWorld(t, nil)
			failing := slices.DeleteFunc(slices.Clone(providertest.Names), func(p string) bool { return p == "ollama" || !providertest.Has(p, failure) })
			servers := map[string]*providertest.Server{}
			for _, provider := range failing {
				servers[provider] = w.provide(provider, failingAfter(0, failure, time.Hour, playing(logs("never"))))
			}
			w.provide("ollama", threeSteps)
			w.prefer(append(failing, "ollama")...)
			run := w.run(0).expect(result.NotChecked, result.Clean, "log")
			equal(t, "the log", w.read("log"), threeLines)
			for provider, server := range servers {
				tries := want.tries
				if failure == providertest.RateLimit && slices.Contains([]string{"openrouter", "mistral", "deepseek"}, provider) {
					tries = 3 // these do not say how long
				}
				equal(t, "the requests to "+provider, len(server.Requests()), tries)
				if !regexp.MustCompile(provider + `/\S+ ` + want.cause + `\. The task moved`).MatchString(run.stderr.String()) {
					t.Errorf("%s: %q is missing from:\n%s", provider, want.cause, &run.stderr)
				}
			}
		})
	}
}

func TestAPassingFailureKeepsTheDeployment(t *testing.T) {
	t.Parallel()
	for _, failure := range []providertest.Failure{providertest.RateLimit, providertest.Overload, providertest.InStream} {
		t.Run(string(failure), func(t *testing.T) {
			w := newWorld(t, nil)
			first, spare := w.provide("anthropic", failingOnce(failure, time.Second, threeSteps)), w.provide("groq", threeSteps)
			run := w.run(0).expect(result.NotChecked, result.Clean, "log")
			equal(t, "the log", w.read("log"), threeLines)
			equal(t, "the requests to the spare", len(spare.Requests()), 0)
			equal(t, "the requests that count", run.Used.Requests, len(first.Requests())-1)
			if requests := first.Requests(); failure == providertest.RateLimit && requests[2].At.Sub(requests[1].At) < time.Second {
				t.Error("it asked again sooner than it was told to")
			}
		})
	}
}

func TestATaskStaysWhereItMoved(t *testing.T) {
	w := newWorld(t, nil)
	first := w.provide("openai", failingAfter(1, providertest.Overload, 0, threeSteps))
	w.provide("deepseek", threeSteps)
	w.run(0).expect(result.NotChecked, result.Clean, "log")
	equal(t, "the requests to the first: a reply, and three tries", len(first.Requests()), 4)
}

func TestWhenAllAreSpent(t *testing.T) {
	w := newWorld(t, nil)
	w.provide("anthropic", failingAfter(1, providertest.NoCredit, 0, threeSteps))
	w.provide("openai", failingAfter(0, providertest.BadKey, 0, threeSteps))
	capped := w.provide("groq", failingAfter(2, providertest.DailyCap, 90*time.Minute, threeSteps))
	run := w.run(1, "--wait", "30m").expect(result.NotChecked, result.Limit, "log")
	if left := run.ResumeAt.Sub(lastRequest(capped).At); left < 90*time.Minute || left > 90*time.Minute+patience {
		t.Errorf("it can go on in %s, want 90 minutes", left)
	}
	contains(t, run.Reason, "out of credit", "set OPENAI_API_KEY", "daily allowance", run.ResumeAt.Format(time.DateTime), ", or wait for that with --wait")
	lacks(t, run.stdout.String(), "first-key")
	equal(t, "the work so far", w.read("log"), "one\ntwo\n")
	contains(t, w.command(1, "resume"), "surehand resume")

	w.provide("groq", threeSteps)
	w.resume(0).expect(result.NotChecked, result.Clean, "log")
	equal(t, "the log", w.read("log"), threeLines)
}

func TestWaitingCuresOnlyALimitThatEnds(t *testing.T) {
	t.Parallel()
	for failure, ended := range map[providertest.Failure]result.Ending{providertest.NoCredit: result.Limit, providertest.BadKey: result.Other} {
		t.Run(string(failure), func(t *testing.T) {
			w := newWorld(t, nil)
			server := w.provide("deepseek", failingAfter(0, failure, 0, threeSteps))
			run := w.run(1, "--wait", "30m").expect(result.NotChecked, ended)
			equal(t, "the requests", len(server.Requests()), 1)
			equal(t, "whether there is a time to go on", !run.ResumeAt.IsZero(), false)
		})
	}
}

func TestWaitOutlastsADailyCap(t *testing.T) {
	w := newWorld(t, nil)
	broke := w.provide("openai", failingAfter(0, providertest.NoCredit, 0, threeSteps))
	w.provide("groq", failingOnce(providertest.DailyCap, time.Second, threeSteps))
	run := w.run(0, "--wait", "30m").expect(result.NotChecked, result.Clean, "log")
	contains(t, run.stderr.String(), "Waiting 1s")
	equal(t, "the log", w.read("log"), threeLines)
	equal(t, "the requests to the account with no credit", len(broke.Requests()), 1)
}

func TestWaitIsATotal(t *testing.T) {
	w := newWorld(t, nil)
	server := w.provide("groq", failingAfter(0, providertest.DailyCap, time.Second, threeSteps))
	w.run(1, "--wait", "1500ms").expect(result.NotChecked, result.Limit)
	equal(t, "the requests", len(server.Requests()), 2)
}

// The first limit is over by the time that the second deployment has failed too.
func TestNoSecondRoundWithoutWait(t *testing.T) {
	w := newWorld(t, nil)
	capped := w.provide("groq", failingAfter(0, providertest.DailyCap, time.Second, threeSteps))
	w.provide("mistral", func(providertest.Request) providertest.Answer {
		time.Sleep(1100 * time.Millisecond)
		return providertest.Answer{Failure: providertest.NoCredit}
	})
	w.run(1).expect(result.NotChecked, result.Limit)
	equal(t, "the requests", len(capped.Requests()), 1)
}
