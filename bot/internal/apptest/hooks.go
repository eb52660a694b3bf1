package apptest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

const (
	hookTimeout = 10 * time.Second
	// redeliveryWindow is how long GitHub keeps a delivery.
	redeliveryWindow = 72 * time.Hour
	// firstAttemptID does not fit in 32 bits, and neither do GitHub's.
	firstAttemptID = 1 << 40
)

// Delivery is an event as the App gets it. Every attempt to deliver it has the same GUID.
type Delivery struct {
	GUID, Event string
	Payload     []byte

	action       string
	installation int64
}

type attempt struct {
	Delivery
	at         time.Time
	status     int
	redelivery bool
}

// SetHook gives the address to which events are sent. Without one, deliveries fail.
func (g *GitHub) SetHook(url string) {
	defer g.lock()()
	g.hook = url
}

// Delivery adds to an event what an App is told, and sends nothing.
func (r *Repository) Delivery(event githubtest.Event) Delivery {
	var payload map[string]json.RawMessage
	var head struct{ Action string }
	renamed := bytes.ReplaceAll(event.Payload, fmt.Appendf(nil, `"full_name":%q`, r.Repository), fmt.Appendf(nil, `"full_name":%q`, r.Name))
	if json.Unmarshal(renamed, &payload) != nil || json.Unmarshal(renamed, &head) != nil {
		panic("apptest: the event's payload is no JSON object")
	}
	payload["installation"] = fmt.Appendf(nil, `{"id":%d,"node_id":"I_%[1]d"}`, r.Installation)
	data, _ := json.Marshal(payload) // it was just read
	id := make([]byte, 16)
	_, _ = rand.Read(id) // never fails
	guid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	return Delivery{GUID: guid, Event: event.Name, Payload: data, action: head.Action, installation: r.Installation}
}

// EndRun finishes a run, and returns the workflow_run event.
func (r *Repository) EndRun(id int64, conclusion string) githubtest.Event {
	r.FinishRun(id, conclusion)
	request, reply := httptest.NewRequest(http.MethodGet, fmt.Sprintf("%s/repos/%s/actions/runs/%d", r.APIURL, r.Repository, id), nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+r.Token(map[string]string{"actions": "read"}))
	r.ServeHTTP(reply, request)
	var run map[string]json.RawMessage
	if err := json.Unmarshal(reply.Body.Bytes(), &run); err != nil {
		panic(err)
	}
	sender := json.RawMessage(`{"id":1,"login":"` + Login + `","type":"Bot"}`)
	run["actor"], run["triggering_actor"] = sender, sender
	payload, _ := json.Marshal(map[string]any{"action": "completed", "workflow_run": run, "repository": run["repository"], "sender": sender,
		"workflow": map[string]any{"id": run["workflow_id"], "name": run["name"], "path": run["path"]}}) // plain values
	return githubtest.Event{Name: "workflow_run", Actor: Login, Payload: payload, ID: id}
}

// Send makes one attempt to deliver, and returns the status, which is 502 if there was no answer.
func (g *GitHub) Send(d Delivery) int { return g.send(d, false) }

func (g *GitHub) send(d Delivery, redelivery bool) int {
	g.mu.Lock()
	hook := g.hook
	g.mu.Unlock()
	status := g.post(hook, d)
	defer g.lock()()
	g.attempts = append(g.attempts, attempt{d, time.Now(), status, redelivery})
	return status
}

func (g *GitHub) post(hook string, d Delivery) int {
	request, err := http.NewRequest(http.MethodPost, hook, bytes.NewReader(d.Payload))
	if err != nil {
		return http.StatusBadGateway
	}
	mac := hmac.New(sha256.New, []byte(Secret))
	mac.Write(d.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	request.Header.Set("X-GitHub-Event", d.Event)
	request.Header.Set("X-GitHub-Delivery", d.GUID)
	response, err := (&http.Client{Transport: g.transport, Timeout: hookTimeout}).Do(request)
	if err != nil {
		return http.StatusBadGateway
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection is kept
	return response.StatusCode
}

// Attempts waits for the redeliveries that are under way, and counts all attempts to deliver the event with this GUID.
func (g *GitHub) Attempts(guid string) (count int) {
	g.delivering.Wait()
	defer g.lock()()
	for _, a := range g.attempts {
		if a.GUID == guid {
			count++
		}
	}
	return count
}

// AgeAttempts moves all attempts so far into the past.
func (g *GitHub) AgeAttempts(by time.Duration) {
	g.delivering.Wait()
	defer g.lock()()
	for i := range g.attempts {
		g.attempts[i].at = g.attempts[i].at.Add(-by)
	}
}

func (g *GitHub) listAttempts(w http.ResponseWriter, r *http.Request) {
	defer g.lock()()
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	if size < 1 {
		size = 30
	}
	left := len(g.attempts)
	if cursor := r.URL.Query().Get("cursor"); cursor != "" {
		if _, err := fmt.Sscanf(cursor, "v1_%d", &left); err != nil || left > len(g.attempts) {
			Refuse(w, http.StatusBadRequest, "Invalid cursor")
			return
		}
	}
	page := []map[string]any{}
	for ; left > 0 && len(page) < min(size, 100); left-- {
		a, status := g.attempts[left-1], "OK"
		if a.status/100 != 2 {
			status = fmt.Sprint("Invalid HTTP Response: ", a.status)
		}
		page = append(page, map[string]any{
			"id": firstAttemptID + left - 1, "guid": a.GUID, "delivered_at": a.at.UTC().Format(time.RFC3339), "redelivery": a.redelivery, "duration": 0.1,
			"status": status, "status_code": a.status, "event": a.Event, "action": a.action, "installation_id": a.installation, "repository_id": 1,
		})
	}
	if left > 0 {
		w.Header().Set("Link", fmt.Sprintf(`<%s/app/hook/deliveries?per_page=%d&cursor=v1_%d>; rel="next"`, g.APIURL, size, left))
	}
	githubtest.Answer(w, http.StatusOK, page)
}

// redeliver answers before it delivers.
func (g *GitHub) redeliver(w http.ResponseWriter, r *http.Request) {
	defer g.lock()()
	id, _ := strconv.Atoi(r.PathValue("id"))
	index := id - firstAttemptID
	if index < 0 || index >= len(g.attempts) || time.Since(g.attempts[index].at) > redeliveryWindow {
		Refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	if delivery := g.attempts[index].Delivery; !g.closed {
		g.delivering.Go(func() { g.send(delivery, true) })
	}
	githubtest.Answer(w, http.StatusAccepted, struct{}{})
}
