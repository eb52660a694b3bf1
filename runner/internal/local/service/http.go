package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
)

const (
	maxWaitSeconds = 600
	maxHeaderBytes = 16 << 10
	// readTime bounds the sending of a request's headers, and again of its body.
	readTime = 30 * time.Second
	// drainTime lets the last answers go out. An MCP client's open stream would keep the server waiting for ever.
	drainTime = time.Second
)

// Serve answers on listener until ctx ends, and then stops its legs so that they can be resumed.
func (s *Service) Serve(ctx context.Context, listener net.Listener, key string) error {
	server := &http.Server{Handler: guarded(key, s.routes()), ReadHeaderTimeout: readTime, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: maxHeaderBytes, DisableGeneralOptionsHandler: true}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.close()
	drain, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	_ = server.Shutdown(drain) // Close cuts off what is left
	return err
}

func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(method, path string, answer route) {
		mux.Handle(method+" "+path, answer)
		mux.Handle(path, route(func(w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Allow", method)
			return refuse(http.StatusMethodNotAllowed, "this route does not take that method: send %s %s", method, path)
		}))
	}
	handle(http.MethodPost, "/v1/runs", s.postRun)
	handle(http.MethodGet, "/v1/runs/{id}", s.getRun)
	handle(http.MethodGet, "/v1/runs/{id}/events", s.getEvents)
	handle(http.MethodPost, "/v1/runs/{id}/stop", s.postStop)
	handle(http.MethodGet, "/v1/schemas/{name}", getSchema)
	mux.Handle("/v1/mcp", s.mcpOverHTTP())
	mux.Handle("/", route(func(_ http.ResponseWriter, r *http.Request) error {
		return refuse(http.StatusNotFound, "there is no route %.80q: start a task with POST /v1/runs, or point an MCP client at /v1/mcp", r.URL.Path)
	}))
	return mux
}

// route is a handler whose error is the answer.
type route func(http.ResponseWriter, *http.Request) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		p := problemOf(err)
		if p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable {
			w.Header().Set("Retry-After", "10")
		}
		send(w, p.Status, "application/problem+json", p)
	}
}

func send(w http.ResponseWriter, status int, mediaType string, body any) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// guarded comes before routing, so that no path answers without the key. Digests keep its length secret too.
func guarded(key string, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(key))
	return route(func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(given)))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="surehand"`)
			return refuse(http.StatusUnauthorized, "the key is missing or wrong: send the server's key as Authorization: Bearer KEY")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func (s *Service) postRun(w http.ResponseWriter, r *http.Request) error {
	request, err := readRequest(w, r)
	if err != nil {
		return err
	}
	task, err := s.start(request)
	if err != nil {
		return err
	}
	status, err := s.awaitAsPreferred(w, r, task)
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/runs/"+task)
	if status.State == Running {
		send(w, http.StatusAccepted, "application/json", status)
	} else {
		send(w, http.StatusOK, "application/json", status.Result)
	}
	return nil
}

func readRequest(w http.ResponseWriter, r *http.Request) (Request, error) {
	// A deadline for the whole server would also end the waits and the streams.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(readTime))
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	if err != nil {
		return Request{}, refuse(http.StatusBadRequest, "the body did not arrive whole (%v): send it again", err)
	}
	request, err := parseRequest(body)
	if err != nil {
		return request, err
	}
	if key := strings.Trim(r.Header.Get("Idempotency-Key"), `"`); key != "" {
		if request.IdempotencyKey != "" && request.IdempotencyKey != key {
			return request, refuse(http.StatusBadRequest, "the header Idempotency-Key and the field idempotency_key differ: send one of them")
		}
		request.IdempotencyKey = key
	}
	return request, connection.SetReadDeadline(time.Time{})
}

func (s *Service) getRun(w http.ResponseWriter, r *http.Request) error {
	status, err := s.awaitAsPreferred(w, r, lowerTrimmed(r.PathValue("id")))
	if err == nil {
		send(w, http.StatusOK, "application/json", status)
	}
	return err
}

func (s *Service) postStop(w http.ResponseWriter, r *http.Request) error {
	task := lowerTrimmed(r.PathValue("id"))
	s.stop(task)
	status, err := s.find(task)
	if err != nil {
		return err
	}
	if status.State == Running {
		return refuse(http.StatusConflict, "another process drives task %s: stop it there", task)
	}
	send(w, http.StatusOK, "application/json", status)
	return nil
}

func (s *Service) awaitAsPreferred(w http.ResponseWriter, r *http.Request, task string) (Status, error) {
	seconds, asked := preferredWait(r.Header)
	if asked {
		w.Header().Set("Preference-Applied", "wait="+strconv.Itoa(seconds))
	}
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(seconds)*time.Second)
	defer cancel()
	return s.follow(ctx, task, &watcher{line: func(position, string) {}, beat: func() {}})
}

// preferredWait follows RFC 7240: the first wait counts, and one that makes no sense is ignored.
func preferredWait(header http.Header) (seconds int, asked bool) {
	for preference := range strings.SplitSeq(strings.Join(header.Values("Prefer"), ","), ",") {
		preference, _, _ = strings.Cut(preference, ";")
		if name, value, _ := strings.Cut(preference, "="); lowerTrimmed(name) == "wait" {
			number, err := strconv.ParseUint(strings.Trim(value, " \t\""), 10, 64)
			return int(min(number, maxWaitSeconds)), err == nil || errors.Is(err, strconv.ErrRange)
		}
	}
	return 0, false
}

func getSchema(w http.ResponseWriter, r *http.Request) error {
	schema, err := Schema(r.PathValue("name"))
	if err == nil {
		send(w, http.StatusOK, "application/schema+json", schema)
	}
	return err
}

// problem is an error in the form of RFC 9457.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// noTask is the same for a task outside the roots as for one that never was.
func noTask(id string) error {
	return refuse(http.StatusNotFound, "no task under this server's roots has the id %.40q: give the whole id", id)
}

// problemOf is the one place where errors get their status.
func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	status := http.StatusInternalServerError
	if fault.Code(err) == fault.UsageCode {
		status = http.StatusBadRequest
	} else if errors.As(err, new(*ledger.HeldError)) || errors.Is(err, checkout.ErrBusy) {
		status = http.StatusConflict
	}
	return refuse(status, "%v", err)
}
