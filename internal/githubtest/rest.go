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

// router takes the routes of each part.
type router struct {
	*http.ServeMux
	// One ServeMux cannot hold both /issues/comments/{id} and /issues/{number}/comments.
	numbered *http.ServeMux
	access   *accessServer
}

func newRouter(access *accessServer) router {
	r := router{http.NewServeMux(), http.NewServeMux(), access}
	r.Handle(apiPrefix+"/", r.numbered)
	r.numbered.Handle("/", access.api(func(call) reply { return notFound() }))
	return r
}

// rest adds a route below the repository, for tokens that meet a need such as "contents=read".
func (r router) rest(method, path, need string, handle func(call) reply) {
	mux := r.ServeMux
	if strings.Contains(path, "{number}") {
		mux = r.numbered
	}
	mux.Handle(method+" "+apiPrefix+"/repos/{owner}/{repo}"+path, r.access.api(func(c call) reply {
		if !strings.EqualFold(c.PathValue("owner")+"/"+c.PathValue("repo"), fullName) {
			return notFound()
		}
		return c.needing(need, handle)
	}))
}

func (c call) needing(need string, handle func(call) reply) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", strings.ReplaceAll(need, "-", "_"))
	if !c.granted.allow(need) {
		return failure(http.StatusForbidden, notAccessible)
	}
	return handle(c)
}

func (r reply) write(w http.ResponseWriter) {
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // fails only when the client has gone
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
