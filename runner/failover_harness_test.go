//go:build ci

package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/internal/model/providertest"
)

type providerScript = func(providertest.Request) providertest.Answer

// provide starts a provider's stand-in, and sets its address and first key.
func (w *world) provide(provider string, script providerScript) *providertest.Server {
	server := providertest.Start(w.t, provider, script)
	w.setenv("SUREHAND_BASE_URL_" + strings.ToUpper(provider) + "=" + server.URL)
	if provider != "ollama" {
		w.setenv(strings.ToUpper(provider) + "_API_KEY=" + provider + "-first-key")
	}
	return server
}

// prefer lists models in the user's config. A provider alone stands for some model of its.
func (w *world) prefer(models ...string) {
	text := "image: host\nmodels:\n"
	for _, model := range models {
		if !strings.Contains(model, "/") {
			model += "/some-model"
		}
		text += fmt.Sprintf("  - model: %s\n", model)
	}
	w.write(tree{userConfig: text})
}

func resultsIn(request providertest.Request) (results []string) {
	for _, message := range request.Messages {
		if message.Role == "tool" {
			results = append(results, message.Text)
		}
	}
	return results
}

// playing picks the turn by counting results, since a provider may need an assistant message that no model wrote.
func playing(turns ...modeltest.Turn) providerScript {
	return func(request providertest.Request) providertest.Answer {
		results := len(resultsIn(request))
		for _, turn := range turns {
			if results -= len(turn.Calls); results < 0 {
				return providertest.Answer{Turn: turn}
			}
		}
		return providertest.Answer{Turn: modeltest.Say("Done.")}
	}
}

// failingAfter fails every request that holds at least this many results.
func failingAfter(results int, failure providertest.Failure, wait time.Duration, script providerScript) providerScript {
	return func(request providertest.Request) providertest.Answer {
		answer := script(request)
		if len(resultsIn(request)) >= results {
			answer.Failure, answer.Wait = failure, wait
		}
		return answer
	}
}

// failingOnce fails the first request that holds a result.
func failingOnce(failure providertest.Failure, wait time.Duration, script providerScript) providerScript {
	once := make(chan providertest.Failure, 1)
	once <- failure
	close(once)
	return func(request providertest.Request) providertest.Answer {
		answer := script(request)
		if len(resultsIn(request)) > 0 {
			answer.Failure, answer.Wait = <-once, wait
		}
		return answer
	}
}

// logs is a step that would show if it ran twice.
func logs(word string) modeltest.Turn { return bash("echo " + word + " >> log") }

var threeSteps = playing(logs("one"), logs("two"), logs("three"))

const threeLines = "one\ntwo\nthree\n"

// lasting is the provider's failure that needs the fewest retries to show that it lasts.
func lasting(provider string) providertest.Failure {
	failures := []providertest.Failure{providertest.NoCredit, providertest.DailyCap, providertest.Overload}
	return failures[slices.IndexFunc(failures, func(f providertest.Failure) bool { return providertest.Has(provider, f) })]
}

func lastRequest(server *providertest.Server) providertest.Request {
	requests := server.Requests()
	return requests[len(requests)-1]
}

// askedAs lists who was asked, by the key or by the model, in order.
func askedAs(server *providertest.Server, who func(providertest.Request) string) string {
	var all []string
	for _, request := range server.Requests() {
		all = append(all, who(request))
	}
	return strings.Join(all, " ")
}

func byKey(request providertest.Request) string   { return strings.Split(request.Key, "-")[1] }
func byModel(request providertest.Request) string { return request.Model }
