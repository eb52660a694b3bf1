//go:build ci

package runner_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestADollarBudgetBindsAServerThatNamesNoPrice(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ model, settings, standIn string }{
		{"compat/m", "budget: {task_usd: 1}", "a dear model's price"},
		{"compat/anthropic/claude-sonnet-5.6", "", "its maker's list price, $2 in and $10 out"},
	} {
		t.Run(c.model, func(t *testing.T) {
			var turns atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(out, `{"choices":[{"finish_reason":"stop","message":{"tool_calls":[{"function":{"name":"bash","arguments":{"command":"echo %d"}}}]}}],`+
					`"usage":{"prompt_tokens":20000,"completion_tokens":8000}}`, turns.Add(1))
			}))
			t.Cleanup(server.Close)
			w := newWorld(t, tree{config.Path: c.settings})
			w.setenv("SUREHAND_MODEL="+c.model, "SUREHAND_BASE_URL="+server.URL)
			e := w.run(1).expect(result.NotChecked, result.Limit)
			contains(t, e.Reason, "budget.task_usd", c.standIn, "models[].price")
			contains(t, e.Used.Cost(), "(estimated)")
		})
	}
}

func TestRepeatedKillsPassTheBudgetByNoMoreThanOneRequest(t *testing.T) {
	const budget, perToken = 1.0, 100 / 1e6
	w := newWorld(t, tree{config.Path: "models: [{model: compat/m, price: {input: 0.001, output: 100}}]\nbudget: {task_usd: 1}"})
	limits := make(chan int, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request struct {
			Limit int `json:"max_tokens"`
		}
		_ = json.NewDecoder(r.Body).Decode(&request) // a limit of 0 fails the test
		limits <- request.Limit
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	w.setenv("SUREHAND_MODEL=compat/m", "SUREHAND_BASE_URL="+server.URL)
	var later float64
	for i, args := range [][]string{{"run", task}, {"resume"}, {"resume"}, {"resume"}} {
		e := w.start(args...)
		eventually(t, "a request", func() bool { return len(limits) > 0 })
		must(t, e.cmd.Process.Kill())
		_ = e.cmd.Wait()
		if limit := <-limits; limit == 0 {
			t.Fatal("the reply had no limit")
		} else if i > 0 {
			later += float64(limit) * perToken
		}
	}
	if later > budget/2 {
		t.Errorf("the first request counted half of the budget, and the others could cost $%g", later)
	}
}
