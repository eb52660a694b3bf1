//go:build ci

package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

const liteLLMKey = "sk-proxy-key-0123456789"

// singleSignOn fills in for a package that conda-forge lacks. The proxy imports it, and uses it only for its login page.
var singleSignOn = tree{
	"../python/fastapi_sso/sso/base.py":      "from pydantic import BaseModel as OpenID\nDiscoveryDocument = dict\n",
	"../python/fastapi_sso/sso/microsoft.py": "MicrosoftSSO = object\n",
}

// startLiteLLM puts the real proxy in front of the scripted model, and returns its address.
func (w *world) startLiteLLM() string {
	w.t.Helper()
	if os.Getenv("LITELLM") == "" {
		w.t.Fatal("LITELLM is not set: run .ci/install, and source .ci/env.sh")
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.t.Errorf("LiteLLM tried to reach %s", r.Host)
		out.WriteHeader(http.StatusForbidden)
	}))
	w.t.Cleanup(elsewhere.Close)
	w.write(singleSignOn)
	w.write(tree{"../litellm.yml": fmt.Sprintf(`
model_list: [{model_name: coder, litellm_params: {model: openai/scripted, api_base: %q, api_key: upstream-key}}]
general_settings: {master_key: %s}
litellm_settings: {telemetry: false}
router_settings: {num_retries: 0}
`, w.model.URL, liteLLMKey)})

	var log liveOutput
	proxy := exec.Command(os.Getenv("LITELLM"), "--config", "litellm.yml", "--host", "127.0.0.1", "--port", "0", "--telemetry", "False")
	proxy.Dir, proxy.Stdout, proxy.Stderr = w.root, &log, &log
	proxy.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.root, "PYTHONPATH=" + w.root + "/python", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		"LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True", "HTTP_PROXY=" + elsewhere.URL, "HTTPS_PROXY=" + elsewhere.URL, "NO_PROXY=127.0.0.1"}
	must(w.t, proxy.Start())
	ended := make(chan struct{})
	go func() {
		_ = proxy.Wait() // it ends by being killed
		close(ended)
	}()
	w.t.Cleanup(func() {
		_ = proxy.Process.Kill()
		<-ended
	})
	listening, tooLate := regexp.MustCompile(`running on (http://127\.0\.0\.1:\d+)`), time.After(patience)
	for {
		select {
		case <-ended:
			w.t.Fatalf("LiteLLM ended:\n%s", &log)
		case <-tooLate:
			w.t.Fatalf("LiteLLM never listened:\n%s", &log)
		case <-time.After(50 * time.Millisecond):
			if found := listening.FindStringSubmatch(log.String()); found != nil {
				return found[1]
			}
		}
	}
}

func TestATaskThroughLiteLLM(t *testing.T) {
	w := newWorld(t, broken)
	steps := modeltest.Steps(bash("seq 3000"), bash("echo once >> log"), fix, modeltest.Say("Done."))
	w.script(func(request modeltest.Request) modeltest.Turn {
		switch len(w.model.Requests()) {
		case 2:
			return modeltest.Turn{Status: 429, Body: `{"error":{"code":"rate_limit_exceeded","message":"Slow down."}}`}
		case 4:
			return modeltest.Turn{Status: 400, Body: `{"error":{"code":"context_length_exceeded","message":"This model's maximum context length is exceeded."}}`}
		}
		return steps(request)
	})
	w.model.RequireKey("upstream-key")
	w.setenv("SUREHAND_MODEL=compat/coder", "SUREHAND_BASE_URL="+w.startLiteLLM(), "SUREHAND_API_KEY="+liteLLMKey)

	run := w.run(0, "--accept", "grep -q 42 answer.txt").expect(result.Pass, result.Clean, "answer.txt", "log")
	contains(t, run.stderr.String(), "Compacted")
	equal(t, "the log", w.read("log"), "once\n")
	equal(t, "the requests that were answered", run.Used.Requests, 4)
	equal(t, "the requests with a price, of a model that the proxy has none for", run.Used.PricedRequests, 0)
	if run.Used.Tokens == 0 {
		t.Error("no tokens were counted")
	}
}
