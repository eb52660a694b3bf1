package githubtest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"strings"
	"sync"
	"time"
)

// object is a reply's JSON. GitHub's objects have up to a hundred required
// members, most of them links or constants here, so they are built from lists
// of names. Tests check them against GitHub's OpenAPI description.
type object map[string]any

// fill gives one value to each of the space-separated names.
func (o object) fill(value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
	return o
}

// links adds NAME_url below base for each of the space-separated names.
func (o object) links(base, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// orNull is value, or null in place of the zero value.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// site is what all parts of the stand-in share.
type site struct {
	URL     string // the value for GITHUB_SERVER_URL
	APIURL  string // the value for GITHUB_API_URL; GraphQL is at APIURL + "/graphql"
	started time.Time
	// One lock guards every part, since a request reads several and must see them at one moment.
	mu     sync.Mutex
	lastID int64
}

// lock returns the function that unlocks.
func (s *site) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *site) repoAPI() string { return s.APIURL + "/repos/" + fullName }

func (s *site) repoPage() string { return s.URL + "/" + fullName }

func (s *site) userObject(login string) object {
	kind := "User"
	switch {
	case login == owner:
		kind = "Organization"
	case isBot(login):
		kind = "Bot"
	}
	api := s.APIURL + "/users/" + url.PathEscape(login)
	return object{
		"login": login, "id": crc32.ChecksumIEEE([]byte(strings.ToLower(login))), "node_id": "U_" + login,
		"type": kind, "site_admin": false, "gravatar_id": "",
		"url": api, "html_url": s.URL + "/" + url.PathEscape(login),
	}.links(api, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (s *site) repositoryObject() object {
	host := strings.TrimPrefix(s.URL, "http://")
	return object{
		"id": 1, "node_id": "R_1", "name": repoName, "full_name": fullName, "owner": s.userObject(owner),
		"default_branch": defaultBranch, "visibility": "private", "topics": []string{},
		"url": s.repoAPI(), "html_url": s.repoPage(), "svn_url": s.repoPage(), "clone_url": s.repoPage() + ".git",
		"git_url": "git://" + host + "/" + fullName + ".git", "ssh_url": "git@" + host + ":" + fullName + ".git",
	}.
		links(s.repoAPI(), `archive assignees blobs branches collaborators comments commits compare contents
			contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment
			issue_events issues keys labels languages merges milestones notifications pulls releases stargazers
			statuses subscribers subscription tags teams trees`).
		fill(true, "private has_issues").
		fill(false, "fork archived disabled has_projects has_wiki has_pages has_downloads has_discussions").
		fill(nil, "description homepage language license mirror_url").
		fill(0, `size forks forks_count open_issues open_issues_count stargazers_count watchers watchers_count
			network_count subscribers_count`).
		fill(timestamp(s.started), "created_at updated_at pushed_at")
}

func (s *site) newID() int64 {
	s.lastID++
	return s.lastID
}

func (s *site) event(name, action, actor string, t *topic, id int64, payload object) Event {
	ref := "refs/heads/" + defaultBranch
	if strings.HasPrefix(name, "pull_request") && t.mergeSHA == "" {
		ref = fmt.Sprintf("refs/pull/%d/merge", t.Number)
	}
	data, err := json.Marshal(payload.with(object{"action": action, "sender": s.userObject(actor), "repository": s.repositoryObject()}))
	if err != nil {
		panic(err) // an object holds only plain values
	}
	return Event{Name: name, Actor: actor, Ref: ref, Payload: data, Number: t.Number, ID: id}
}

func (s *site) pullAPI(pull *topic) string {
	return fmt.Sprintf("%s/pulls/%d", s.repoAPI(), pull.Number)
}

// objects gives an empty list for no items, where mapped would give JSON's null.
func objects[T any](items []T, render func(T) object) []object {
	return append([]object{}, mapped(items, render)...)
}
