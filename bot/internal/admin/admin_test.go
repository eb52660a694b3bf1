package admin

import (
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
	"github.com/surehand-dev/surehand/workflows"
)

const (
	token    = "an-admin-token-for-tests"
	failedID = "72d3162e-cc78-11e3-81ab-4c9367dc0958"
	markup   = `"><img src=x><script>document.title = 1</script> & more`
)

type site struct {
	t     *testing.T
	store *store.Store
	url   string
}

// start serves a page with one delivery of each sort.
func start(t *testing.T, database string) *site {
	deliveries := storetest.Open(t, database)
	routes := http.NewServeMux()
	routes.Handle("/admin", Handler(deliveries, token, slog.New(slog.DiscardHandler)))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s := &site{t, deliveries, server.URL + "/admin"}

	s.add("passed-on", "example/shop", 1, store.Dispatched, "")
	s.add("capped", "example/shop", 2, store.Refused, "over the person's cap")
	s.add(failedID, "example/site", 3, store.Failed, markup+strings.Repeat("x", 200))
	_, err := deliveries.Accept(t.Context(), store.Delivery{ID: "still-trying", Event: "workflow_run", Repository: "example/shop", Installation: 1, Run: &store.DeadRun{ID: 77, Attempt: 1}})
	must(t, err)
	must(t, deliveries.NoteFailure(t.Context(), "still-trying", "502 Bad Gateway"))
	return s
}

func (s *site) add(id, repository string, number int, outcome store.Outcome, detail string) {
	_, err := s.store.Accept(s.t.Context(), store.Delivery{ID: id, Event: "issue_comment", Repository: repository, Installation: 1, Actor: "maintainer",
		Trigger: &workflows.Trigger{Kind: "issue_comment", Number: number, ID: int64(number), Body: "/surehand private words"}})
	must(s.t, err)
	must(s.t, s.store.Finish(s.t.Context(), id, outcome, detail))
}

// request is signed in. With a form, it is a POST.
func (s *site) request(query string, form url.Values) *http.Request {
	r, err := http.NewRequest(http.MethodGet, s.url+query, nil)
	if form != nil {
		r, err = http.NewRequest(http.MethodPost, s.url+query, strings.NewReader(form.Encode()))
	}
	must(s.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.SetBasicAuth("anyone", token)
	return r
}

func (s *site) send(r *http.Request, status int) string {
	s.t.Helper()
	response, err := http.DefaultClient.Do(r)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		s.t.Fatalf("%s %s: %s, want %d: %v\n%s", r.Method, r.URL, response.Status, status, err, body)
	}
	contains(s.t, response.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	contains(s.t, response.Header.Get("Cache-Control"), "no-store")
	lacks(s.t, string(body), token, "private words", "<img", "<script")
	return html.UnescapeString(string(body))
}

func (s *site) failedOneIs(want store.Outcome) {
	s.t.Helper()
	if d, err := s.store.Get(s.t.Context(), failedID); d.Outcome != want {
		s.t.Errorf("the delivery is %s, want %s: %v", d.Outcome, want, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestShowsFailuresAndRecentDeliveries(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, database)
		failures, recent, _ := strings.Cut(s.send(s.request("", nil), http.StatusOK), "Recent deliveries")
		contains(t, failures, "Pending in all repositories: 1.", failedID, markup, "example/site#3", "example/shop, run 77", "502 Bad Gateway", "Failed attempts: 1")
		lacks(t, failures, "passed-on", "capped")
		contains(t, recent, failedID, "still-trying", "passed-on", "over the person's cap", "issue_comment by maintainer")
		if buttons := strings.Count(recent, `name="retry"`); buttons != 1 {
			t.Errorf("%d deliveries can be retried", buttons)
		}

		filtered := s.send(s.request("?repository=+Example/SITE+", nil), http.StatusOK)
		contains(t, filtered, failedID)
		lacks(t, filtered, "example/shop")
		contains(t, s.send(s.request("?repository="+url.QueryEscape(markup+"\x00\xff"), nil), http.StatusOK), "None.")

		for n := range maxRecent {
			s.add(fmt.Sprint("z", n), "example/shop", 10+n, store.Ignored, "")
		}
		failures, recent, _ = strings.Cut(s.send(s.request("", nil), http.StatusOK), "Recent deliveries")
		contains(t, failures, failedID)
		contains(t, recent, "the newest 100")
		lacks(t, recent, failedID)
	})
}

func TestRetry(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, database)
		for id, status := range map[string]int{"passed-on": http.StatusConflict, "still-trying": http.StatusConflict, markup + "\x00": http.StatusNotFound,
			"": http.StatusBadRequest, strings.Repeat("a", maxForm): http.StatusBadRequest} {
			s.send(s.request("", url.Values{"retry": {id}}), status)
		}
		s.send(s.request("?retry="+failedID, nil), http.StatusOK)
		s.failedOneIs(store.Failed)

		retry := url.Values{"retry": {failedID}}
		after := s.send(s.request("?repository=example/site", retry), http.StatusOK)
		contains(t, after, failedID, "Pending in all repositories: 2.")
		lacks(t, after, "example/shop", `name="retry"`)
		s.failedOneIs(store.Pending)
		contains(t, s.send(s.request("", retry), http.StatusConflict), "Not retried: only a delivery that has failed")
	})
}

func TestNeedsTheTokenAndOurOwnPage(t *testing.T) {
	s := start(t, storetest.SQLite(t))
	retry := url.Values{"retry": {failedID}}
	for _, form := range []url.Values{nil, retry} {
		for _, password := range []string{"", token[1:], token + "x", strings.ToUpper(token)} {
			r := s.request("?token="+token, form)
			r.SetBasicAuth(token, password)
			lacks(t, s.send(r, http.StatusUnauthorized), failedID)
		}
		r := s.request("", form)
		r.Header.Del("Authorization")
		s.send(r, http.StatusUnauthorized)
	}
	for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://example.com"}, {"Origin", "null"}} {
		r := s.request("", retry)
		r.Header.Set(header[0], header[1])
		s.send(r, http.StatusForbidden)
	}
	s.failedOneIs(store.Failed)

	response := httptest.NewRecorder()
	Handler(s.store, "", slog.New(slog.DiscardHandler)).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/admin", nil))
	if response.Code != http.StatusUnauthorized {
		t.Errorf("with an empty token: %d", response.Code)
	}
}

func TestWithoutTheDatabase(t *testing.T) {
	s := start(t, storetest.SQLite(t))
	must(t, s.store.Close())
	for _, form := range []url.Values{nil, {"retry": {failedID}}} {
		contains(t, s.send(s.request("", form), http.StatusServiceUnavailable), "did not answer")
	}
}
