package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	requestsPerHour = 1000
	maxBodyChars    = 65536
	maxRequestBytes = 10 << 20
	notAccessible   = "Resource not accessible by integration"
)

// call is one authenticated API request. Its handler runs with the server locked.
type call struct {
	*http.Request
	origin  string // the server's URL
	body    []byte
	granted permissions
	login   string      // whose the token is
	header  http.Header // of the reply
}

type reply struct {
	status int
	body   any
}

func (c call) needing(need string, handle func(call) reply) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", strings.ReplaceAll(need, "-", "_"))
	if !c.granted.allow(need) {
		return failure(http.StatusForbidden, notAccessible)
	}
	return handle(c)
}

func (r reply) write(w http.ResponseWriter) { Answer(w, r.status, r.body) }

// Answer writes a reply as the API does. A nil body is left out.
func Answer(w http.ResponseWriter, status int, body any) {
	if body == nil {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}

// number returns a numeric part of the path, or 0, which names nothing.
func (c call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// problem is one entry of a 422's errors.
type problem struct {
	Resource string `json:"resource"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message,omitempty"`
}

func failure(status int, message string, problems ...problem) reply {
	return reply{status, struct {
		Message string    `json:"message"`
		Errors  []problem `json:"errors,omitempty"`
		Docs    string    `json:"documentation_url"`
		Status  string    `json:"status"`
	}{message, problems, "https://docs.github.com/rest", strconv.Itoa(status)}}
}

func notFound() reply { return failure(http.StatusNotFound, "Not Found") }

func unparsable() reply { return failure(http.StatusBadRequest, "Problems parsing JSON") }

func broken(err error) reply { return failure(http.StatusInternalServerError, err.Error()) }

func invalid(problems ...problem) reply {
	return failure(http.StatusUnprocessableEntity, "Validation Failed", problems...)
}

func notSupplied(field string) reply {
	return failure(http.StatusUnprocessableEntity, fmt.Sprintf("Invalid request.\n\n%q wasn't supplied.", field))
}

func tooLong(resource, field, text string, limit int) []problem {
	if utf8.RuneCountInString(text) <= limit {
		return nil
	}
	return []problem{{resource, "custom", field, fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit)}}
}

// page renders the page of items that the call asks for, and links to the others.
func page[T any](c call, items []T, render func(T) object) []object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size < 1 {
		size = 30
	}
	size = min(size, 100)
	last := max(1, (len(items)+size-1)/size)
	current, _ := strconv.Atoi(query.Get("page"))
	current = min(max(current, 1), last+1)

	var links []string
	link := func(number int, rel string) {
		query.Set("page", strconv.Itoa(number))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", c.origin, c.URL.EscapedPath(), query.Encode(), rel))
	}
	if current < last {
		link(current+1, "next")
		link(last, "last")
	}
	if current > 1 {
		link(current-1, "prev")
		link(1, "first")
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return objects(items[min((current-1)*size, len(items)):min(current*size, len(items))], render)
}
