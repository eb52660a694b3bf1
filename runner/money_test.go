//go:build ci

package runner_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// priced makes an input token cost $0.0001, so that a request costs about a dime.
const priced = "models: [{model: compat/scripted, price: {input: 100, output: 1}}]\n"

func neverDone(request modeltest.Request) modeltest.Turn {
	return modeltest.Bash(fmt.Sprintf("echo %d >> steps.txt", len(request.Messages)))
}

func TestATaskStaysWithinItsBudgetOverAllLegs(t *testing.T) {
	w := newWorld(t, tree{config.Path: priced + "budget: {task_usd: 0.5}"})
	w.script(neverDone)
	first := w.run(1).expect(result.NotChecked, result.Limit, "steps.txt")
	contains(t, first.Reason, "budget.task_usd is 0.5")
	asked := len(w.model.Requests())
	if usd := first.Used.USD(); usd > 0.5 || usd < 0.3 || first.Used.ListedRequests != asked {
		t.Errorf("used %+v, $%g", first.Used, usd)
	}
	w.start("resume").wait(1)
	equal(t, "the requests after a resume", len(w.model.Requests()), asked)
	more := w.start("resume", "--budget", "1", "--json").wait(1)
	if usd := more.Used.USD(); usd > 1 || usd < 0.7 {
		t.Errorf("with a budget of $1, the task spent $%g", usd)
	}
	contains(t, w.output(0, "cost"), more.Task, "compat/scripted", "(list price)", fmt.Sprintf("for %d of %[1]d requests", more.Used.Requests))
	contains(t, w.output(0, "dash"), "Pool", "paused at a limit", "Left of today's budget: $4.", "A task may spend $0.5")
}

func TestTasksThatRunTogetherShareTheDay(t *testing.T) {
	w := newWorld(t, tree{config.Path: priced + "budget: {task_usd: 1, daily_usd: 1.5}"})
	w.script(neverDone)
	var runs []*execution
	for i := range 4 {
		w.git("clone", "-q", ".", fmt.Sprint("../clone", i))
		runs = append(runs, w.start("run", task, "--json", "--workspace", fmt.Sprint("../clone", i)))
	}
	total := 0.0
	for _, run := range runs {
		total += run.wait(1).Used.USD()
	}
	// What the others held and gave back can be more than one task may spend.
	for range 5 {
		spent := w.run(1).Used.USD()
		if total += spent; spent == 0 {
			break
		}
	}
	if total > 1.5 || total < 1.2 {
		t.Errorf("the day cost $%g", total)
	}
	asked := len(w.model.Requests())
	late := w.run(1).expect(result.NotChecked, result.Limit)
	contains(t, late.Reason, "budget.daily_usd is 1.5")
	if len(w.model.Requests()) != asked || late.ResumeAt.IsZero() {
		t.Errorf("a late task made a request, or does not say when to go on: %+v", late.Result)
	}
}

func TestAKilledTaskStillCountsTowardsTheDay(t *testing.T) {
	w := newWorld(t, tree{config.Path: priced + "budget: {daily_usd: 0.3}"})
	w.play(modeltest.Bash("true"), modeltest.Bash("touch reached; sleep 60"))
	killed := w.start("run", task)
	w.await("reached")
	must(t, killed.cmd.Process.Signal(syscall.SIGKILL))
	killed.wait(-1)
	contains(t, w.run(1).Reason, "budget.daily_usd is 0.3")
	equal(t, "the requests", len(w.model.Requests()), 2)
}

// serveUsage is a model that never finishes, and gives each reply the next of these usage objects.
func (w *world) serveUsage(usages ...string) (maxTokens *atomic.Int64) {
	var turn atomic.Int64
	maxTokens = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var request struct {
			MaxTokens int64 `json:"max_tokens"`
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		maxTokens.Store(request.MaxTokens)
		n := int(turn.Add(1))
		fmt.Fprintf(out, `{"choices":[{"finish_reason":"tool_calls","message":{"tool_calls":[{"function":{"name":"bash","arguments":{"command":"echo %d"}}}]}}],"usage":%s}`,
			n, usages[min(n, len(usages))-1])
	}))
	w.t.Cleanup(server.Close)
	w.setenv("SUREHAND_MODEL=compat/scripted", "SUREHAND_BASE_URL="+server.URL)
	return maxTokens
}

func TestCostIsLabelledAndUnknownIsNeverZero(t *testing.T) {
	t.Parallel()
	const tokens = `{"prompt_tokens":1000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":800}%s}`
	plain, reported, zero := fmt.Sprintf(tokens, ""), fmt.Sprintf(tokens, `,"cost":0.25`), fmt.Sprintf(tokens, `,"cost":0`)
	for _, c := range []struct {
		name, model string
		usages      []string
		want        string
		usd         float64
	}{
		{"unknown", "", []string{plain, zero}, "unknown", 0},
		{"partly reported", "", []string{reported, plain}, "$0.25 for 1 of 2 requests (reported), unknown for the rest", 0.25},
		{"listed", ", price: {input: 100, output: 200, cache_read: 10}", []string{plain}, "$0.10 for 2 of 2 requests (list price)", 0.096},
		{"mixed", ", price: {input: 100, output: 200}", []string{plain, reported}, "(1 reported, 1 list price)", 0.37},
		{"not counted", ", price: {input: 100, output: 200}", []string{"null"}, "for 2 of 2 requests (estimated)", -1},
		{"free", ", free: true", []string{plain}, "$0.00 for 2 of 2 requests (free tier)", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: "budget: {steps: 2}\nmodels: [{model: compat/scripted" + c.model + "}]"})
			w.serveUsage(c.usages...)
			used := w.run(1).Used
			contains(t, used.Cost(), c.want)
			if c.usd >= 0 && math.Abs(used.USD()-c.usd) > 1e-9 || (used.CostUSD == nil) != (c.want == "unknown") {
				t.Errorf("the cost is %v, $%g", used.CostUSD, used.USD())
			}
		})
	}
}

func TestATokenCapBoundsAModelWithNoPrice(t *testing.T) {
	t.Parallel()
	for name, usage := range map[string]string{"counted": `{"prompt_tokens":1500,"completion_tokens":10}`, "not counted": "null"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: "budget: {task_tokens: 6000}"})
			maxTokens := w.serveUsage(usage)
			e := w.run(1).expect(result.NotChecked, result.Limit)
			contains(t, e.Reason, "budget.task_tokens is 6000")
			if e.Used.UnpricedTokens > 6000 || e.Used.Requests < 3 || maxTokens.Load() == 0 || maxTokens.Load() > 3000 {
				t.Errorf("used %+v, and the last reply could have %d tokens", e.Used, maxTokens.Load())
			}
		})
	}
}

func TestTheDefaultBudgetStopsATask(t *testing.T) {
	w := newWorld(t, nil)
	w.serveUsage(`{"prompt_tokens":10,"cost":2}`)
	e := w.run(1).expect(result.NotChecked, result.Limit)
	equal(t, "the cost", e.Used.USD(), 4)
	equal(t, "the cost after a resume", w.start("resume", "--json").wait(1).Used.USD(), 4)
}

func TestTheTokenCapBoundsRepliesThatLackTheExpectedCost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		model  string
		usages []string
	}{
		"priced but not counted": {", price: {input: 1, output: 1}", []string{"null"}},
		"reported only once":     {"", []string{`{"prompt_tokens":10,"cost":0.01}`, `{"prompt_tokens":1500}`}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: "budget: {task_tokens: 6000, steps: 20}\nmodels: [{model: compat/scripted" + c.model + "}]"})
			w.serveUsage(c.usages...)
			contains(t, w.run(1).Reason, "budget.task_tokens is 6000")
			if used := w.start("resume", "--json").wait(1).Used; used.UnpricedTokens > 6000 {
				t.Errorf("used %+v", used)
			}
		})
	}
}

func TestAResumeThatAsksNothingGivesBackWhatAKilledLegHeld(t *testing.T) {
	w := newWorld(t, tree{config.Path: "models: [{model: compat/scripted, price: {input: 0.001, output: 0.001}}]"})
	w.play(modeltest.Bash("touch done"), modeltest.Say("Done."))
	reached := filepath.Join(w.root, "reached")
	killed := w.start("run", task, "--accept", fmt.Sprintf("test -f done && { test -f %q || { touch %[1]q; sleep 60; }; }", reached))
	w.await("../reached")
	must(t, killed.cmd.Process.Signal(syscall.SIGKILL))
	killed.wait(-1)
	contains(t, w.output(0, "dash"), "$49.50 of $50")
	w.start("resume").wait(0)
	contains(t, w.output(0, "dash"), "$50.00 of $50")
}

func TestCostNamesTheRequestThatBrokeTheCache(t *testing.T) {
	w := newWorld(t, tree{config.Path: "budget: {steps: 4}"})
	contains(t, w.output(0, "cost"), "No model request")
	hit := `{"prompt_tokens":1000,"prompt_tokens_details":{"cached_tokens":800}}`
	w.serveUsage(`{"prompt_tokens":1000}`, hit, `{"prompt_tokens":1000}`, hit)
	id := w.run(1).Task
	contains(t, w.output(0, "cost", id[:4]), "40%", id+", request 3: the provider missed its cache", "Cost by task "+id+": unknown")
	contains(t, w.output(0, "cost", "--json=true"), `"schema":"cost/v1"`, `"cost_usd":null`, `"cache_break":{"request":3`)
}

func TestModelsCountsCredentialsAndPrintsNoKey(t *testing.T) {
	w := newWorld(t, tree{config.Path: "models: [anthropic/claude-sonnet-5-5, anthropic/unheard-of, openai/gpt-6.1-sol, groq/openai/gpt-oss-120b]"})
	w.setenv("ANTHROPIC_API_KEY=hidden-one", "ANTHROPIC_API_KEY_2=hidden-one", "GROQ_API_KEY_WORK=hidden-two")
	text := w.output(0, "models")
	contains(t, text, "2 credentials behind 3 deployments", "list price $", "price unknown", "GROQ_API_KEY_WORK", "Gives up independence",
		"Gives up context", "want of a key: openai/gpt-6.1-sol", "genai-prices")
	lacks(t, text+w.output(0, "dash"), "hidden")
	contains(t, w.output(0, "models", "--source", "Groq"), "1 credential behind 1 deployment")
}

func TestPolicySaysWhatIsAllowedOrWhereTheMistakeIs(t *testing.T) {
	w := newWorld(t, tree{config.Path: "image: node:22\naccept: npm test\nnetwork: {effect: [staging.example.com]}\nask: {commands: [npm publish]}"})
	contains(t, w.output(0, "policy"), "container of node:22", `"npm test"`, "may act on staging.example.com", `"npm publish"`, "A task may spend $5, and all tasks of a day $50")
	for text, want := range map[string]string{
		"image: host\nacept: make":                 `:2:1: acept: unknown key; did you mean "accept"?`,
		"ask:\n  classes: [read, destrutive]":      `:2:19: ask.classes[1]: unknown class "destrutive"; did you mean "destructive"?`,
		"budget:\n  task_usd: 5\n  daily_usd: 2.5": ":3:14: budget.daily_usd: 2.5 is below task_usd",
	} {
		w.write(tree{config.Path: text})
		contains(t, w.start("policy").wait(2).stderr.String(), want)
	}
	equal(t, "whether the schema is JSON", json.Valid([]byte(strings.TrimSpace(w.output(0, "policy", "--schema")))), true)
}
