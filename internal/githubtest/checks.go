package githubtest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	actionsApp = "github-actions"
	// ciRun is the run of the checks that name none. It is not one of those from StartRun.
	ciRun = 1 << 31
)

// Check is a finished check of a commit: a job of GitHub Actions, or another app's check run.
type Check struct {
	SHA, Name  string
	Conclusion string // "failure" if empty

	RunID      int64  // the job's run; those that give none share one
	Log        string // served with a time before each line, as GitHub does
	LogExpired bool

	App                  string // a slug; a check that has one is no job, and has no log
	Title, Summary, Text string
}

type checkRun struct {
	Check
	id        int64
	signature string
}

// AddCheck adds a check. One with the commit, name, run and app of an earlier one is its next attempt.
func (s *runServer) AddCheck(check Check) {
	defer s.lock()()
	check.Conclusion, check.RunID = cmp.Or(check.Conclusion, "failure"), cmp.Or(check.RunID, ciRun)
	s.checks = append(s.checks, &checkRun{check, s.newID(), rand.Text()})
}

func (s *runServer) listChecks(c call) reply {
	sha := s.repo.resolve(c.PathValue("ref"))
	if sha == "" {
		return failure(http.StatusUnprocessableEntity, "No commit found for SHA: "+c.PathValue("ref"))
	}
	var found []*checkRun
	for _, check := range slices.Backward(s.checks) {
		repeated := slices.ContainsFunc(found, func(later *checkRun) bool {
			return later.Name == check.Name && later.RunID == check.RunID && later.App == check.App
		})
		if check.SHA == sha && (!repeated || c.URL.Query().Get("filter") == "all") {
			found = append(found, check)
		}
	}
	return reply{http.StatusOK, object{"total_count": len(found), "check_runs": page(c, found, s.checkObject)}}
}

func (s *runServer) checkObject(check *checkRun) object {
	api, html := fmt.Sprint(s.repoAPI(), "/check-runs/", check.id), fmt.Sprint(s.repoPage(), "/runs/", check.id)
	if check.App == "" {
		html = fmt.Sprintf("%s/actions/runs/%d/job/%d", s.repoPage(), check.RunID, check.id)
	}
	slug := cmp.Or(check.App, actionsApp)
	app := object{
		"id": 1, "node_id": "A_" + slug, "slug": slug, "name": slug, "description": "", "owner": s.userObject(owner),
		"permissions": object{"checks": "write"}, "events": []string{},
	}.links(s.URL+"/apps/"+slug, "external html").fill(timestamp(s.started), "created_at updated_at")
	return object{
		"id": check.id, "node_id": fmt.Sprint("CR_", check.id), "name": check.Name, "head_sha": check.SHA, "external_id": "",
		"url": api, "html_url": html, "details_url": html, "status": "completed", "conclusion": check.Conclusion,
		"check_suite": object{"id": check.RunID}, "app": app, "pull_requests": []object{},
		"output": object{
			"title": orNull(check.Title), "summary": orNull(check.Summary), "text": orNull(check.Text), "annotations_count": 0,
		}.links(api, "annotations"),
	}.fill(timestamp(s.started), "started_at completed_at")
}

func (s *runServer) downloadLog(c call) reply {
	job := first(s.checks, func(check *checkRun) bool { return check.id == c.number("id") && check.App == "" })
	switch {
	case job == nil:
		return notFound()
	case job.LogExpired:
		return failure(http.StatusGone, "Server Error")
	}
	c.header.Set("Location", s.URL+"/logs/"+job.signature)
	return reply{status: http.StatusFound}
}

// serveLog is the storage, which refuses GitHub's token. A job with no Log has none there, as when its runner was lost.
func (s *runServer) serveLog(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	job := first(s.checks, func(check *checkRun) bool { return check.signature == r.PathValue("signature") })
	s.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "":
		http.Error(w, "InvalidAuthenticationInfo", http.StatusUnauthorized)
	case job == nil || job.Log == "":
		http.Error(w, "BlobNotFound", http.StatusNotFound)
	default:
		w.Header().Set("Content-Type", "text/plain")
		stamp := time.Now().UTC().Format("2006-01-02T15:04:05.0000000Z ")
		fmt.Fprint(w, "\ufeff")
		for line := range strings.Lines(job.Log) {
			fmt.Fprint(w, stamp, line)
		}
	}
}
