package work

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/internal/githubtest"
)

// miss has GitHub fail to deliver an event.
func (w *world) miss(event githubtest.Event) apptest.Delivery {
	w.github.SetHook("")
	defer w.github.SetHook(w.hook)
	delivery := w.repo.Delivery(event)
	equal(w, w.github.Send(delivery), http.StatusBadGateway)
	return delivery
}

func (w *world) missRequest() apptest.Delivery {
	return w.miss(w.repo.AddComment(w.issue, writer, request))
}

func TestCatchUp(t *testing.T) {
	eachDatabase(t, map[string]func(*world){
		"runs at start": func(w *world) {
			w.missRequest()
			w.start()
			w.await(func() bool { return len(w.repo.Dispatches()) == 1 })
		},
		"asks only for what is missing, however many pages back": func(w *world) {
			old := w.missRequest()
			w.github.AgeAttempts(catchUpWindow)
			lost, answerLost := w.missRequest(), w.missRequest()
			edit := w.repo.EditIssue(w.issue, writer, "It drips", "")
			noConcern := w.miss(edit)
			for range 120 {
				w.miss(edit)
			}
			// The bot stores this one, and GitHub does not hear of it.
			deaf := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				forward, _ := http.NewRequest(r.Method, w.hook, r.Body)
				forward.Header = r.Header
				if response, err := http.DefaultClient.Do(forward); err == nil {
					response.Body.Close()
				}
				out.WriteHeader(http.StatusGatewayTimeout)
			}))
			defer deaf.Close()
			w.github.SetHook(deaf.URL)
			w.github.Send(answerLost)
			w.github.SetHook(w.hook)
			for range 2 {
				w.check(w.bot.catchUp(w.Context()))
				w.github.AgeAttempts(time.Hour)
			}
			for guid, attempts := range map[string]int{old.GUID: 1, lost.GUID: 2, answerLost.GUID: 2, noConcern.GUID: 1} {
				equal(w, w.github.Attempts(guid), attempts)
			}
			equal(w, w.delivery(lost.GUID).Actor, writer)
		},
		"backs off, and gives up": func(w *world) {
			lost := w.missRequest()
			w.github.SetHook("")
			for range 2 {
				w.check(w.bot.catchUp(w.Context()))
				equal(w, w.github.Attempts(lost.GUID), 2)
			}
			for range maxRedeliveries + 2 {
				w.github.AgeAttempts(6 * time.Hour)
				w.check(w.bot.catchUp(w.Context()))
			}
			equal(w, w.github.Attempts(lost.GUID), 1+maxRedeliveries)
		},
		"goes on past an event that GitHub cannot send again": func(w *world) {
			w.missRequest()
			behind := w.missRequest()
			w.fault(1, refuse(400, "Bad Request"), "/attempts")
			equal(w, w.bot.catchUp(w.Context()) != nil, true)
			equal(w, w.github.Attempts(behind.GUID), 2)
		},
		"stops while GitHub is down": func(w *world) {
			for range maxFailedAsks + 1 {
				w.missRequest()
			}
			asks := w.fault(100, refuse(502, "Bad Gateway"), "/attempts")
			equal(w, w.bot.catchUp(w.Context()) != nil, true)
			equal(w, asks.Load(), maxFailedAsks)
		},
		"keeps to GitHub's limits": func(w *world) {
			var last apptest.Delivery
			for range maxPerMinute + 1 {
				last = w.missRequest()
			}
			worker := &catchUpWorker{bot: w.bot}
			w.fault(1, refuse(429, "Slow down", "Retry-After", "600"), "/attempts")
			w.snoozed(worker.Work(w.Context(), nil), 10*time.Minute)
			w.snoozed(worker.Work(w.Context(), nil), time.Minute)
			equal(w, w.github.Attempts(last.GUID), 1)
			w.check(worker.Work(w.Context(), nil))
			equal(w, w.github.Attempts(last.GUID), 2)
		},
	})
}
