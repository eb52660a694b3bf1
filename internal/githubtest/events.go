package githubtest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Event is what GitHub sends when someone acts. The methods that play people check no permission, and panic if a
// number or an ID names nothing.
type Event struct {
	Name    string // the value for GITHUB_EVENT_NAME
	Actor   string // the value for GITHUB_ACTOR
	Ref     string // the value for GITHUB_REF, from which the workflow's file is taken
	Payload []byte // the file at GITHUB_EVENT_PATH
	Number  int    // of the issue or pull request
	ID      int64  // of the issue, pull request, comment or review; a thread's is that of its first comment
}

func (s *Server) event(name, action, actor string, t *topic, id int64, payload object) Event {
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

// topicEvent is "issues" or "pull_request", whichever the topic sends.
func (s *Server) topicEvent(action, actor string, t *topic, payload object) Event {
	if t.isPull() {
		return s.event("pull_request", action, actor, t, t.id(), payload.with(object{"number": t.Number, "pull_request": s.pullReply(0, t).body}))
	}
	return s.event("issues", action, actor, t, t.id(), payload.with(object{"issue": s.issueObject(t)}))
}

// OpenIssue plays a person who opens an issue.
func (s *Server) OpenIssue(author, title, body string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	issue := s.nextTopic(author, PullRequest{Title: title, Body: body})
	s.topics = append(s.topics, issue)
	return s.topicEvent("opened", author, issue, object{})
}

// EditIssue replaces the title and body of an issue or a pull request.
func (s *Server) EditIssue(number int, actor, title, body string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, changes := s.mustTopic(number), object{}
	if title != t.Title {
		changes["title"] = object{"from": t.Title}
	}
	if body != t.Body {
		changes["body"] = object{"from": t.Body}
	}
	t.Title, t.Body = title, body
	return s.topicEvent("edited", actor, t, object{"changes": changes})
}

// AddLabel labels an issue or a pull request.
func (s *Server) AddLabel(number int, actor, label string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.mustTopic(number)
	s.label(t, actor, label)
	return s.topicEvent("labeled", actor, t, object{"label": s.labelObject(label)})
}

// CloseIssue closes an issue, or a pull request without merging it.
func (s *Server) CloseIssue(number int, actor string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.mustTopic(number)
	if t.isPull() {
		s.follow(t)
	}
	t.State = "closed"
	return s.topicEvent("closed", actor, t, object{})
}

// AddComment comments on an issue, or in a pull request's conversation.
func (s *Server) AddComment(number int, author, body string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commentEvent("created", author, s.addComment(s.mustTopic(number), author, body), object{})
}

// EditComment replaces the text of a comment of either kind.
func (s *Server) EditComment(id int64, actor, body string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustComment(id)
	payload := object{"changes": object{"body": object{"from": c.Body}}}
	c.edit(body)
	if c.thread != nil {
		return s.lineCommentEvent("edited", actor, c, payload.with(object{"pull_request": s.pullSummary(c.topic)}))
	}
	return s.commentEvent("edited", actor, c, payload)
}

func (s *Server) commentEvent(action, actor string, c *comment, payload object) Event {
	return s.event("issue_comment", action, actor, c.topic, c.ID, payload.with(object{"issue": s.issueObject(c.topic), "comment": s.commentObject(c)}))
}

func (s *Server) lineCommentEvent(action, actor string, c *comment, payload object) Event {
	// Unlike REST's description, an event has null for what a comment lacks.
	body := object{}.fill(nil, "line original_line position").with(s.lineCommentObject(c))
	return s.event("pull_request_review_comment", action, actor, c.topic, c.ID, payload.with(object{"comment": body}))
}

// OpenPull plays a person who opens a pull request from the branch head into base.
func (s *Server) OpenPull(author, head, base, title, body string) (Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := s.nextTopic(author, PullRequest{Title: title, Body: body, Head: head, Base: base})
	if problems := append(textProblems(pull), s.branchProblems(pull)...); problems != nil {
		return Event{}, fmt.Errorf("GitHub would refuse the pull request: %+v", problems)
	}
	s.topics = append(s.topics, pull)
	return s.topicEvent("opened", author, pull, object{}), nil
}

// OpenForkPull opens a pull request into main from the branch head of the author's fork, with one commit that writes
// files. Only refs/pull/N/head has that commit; a branch of the same name here is another branch.
func (s *Server) OpenForkPull(author, head, title string, files map[string]string) (Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := s.nextTopic(author, PullRequest{Title: title, Head: head, Base: defaultBranch})
	sha, err := s.commitFiles(fmt.Sprintf("refs/pull/%d/head", pull.Number), s.branchTip(defaultBranch), title+"\n", files)
	if err != nil {
		return Event{}, err
	}
	pull.fork, pull.headSHA = true, sha
	s.topics = append(s.topics, pull)
	return s.topicEvent("opened", author, pull, object{}), nil
}

// DeleteFork deletes the repository that a pull request from OpenForkPull came from.
func (s *Server) DeleteFork(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mustPull(number).forkGone = true
}

// MergePull merges a pull request with a merge commit, and keeps its branch. A conflict is an error.
func (s *Server) MergePull(number int, actor string) (Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := s.mustPull(number)
	if pull.State != "open" || pull.Draft {
		return Event{}, fmt.Errorf("pull request %d is closed or a draft", number)
	}
	s.follow(pull)
	tree, err := s.git(nil, "merge-tree", "--write-tree", pull.baseSHA, pull.headSHA)
	if err != nil {
		return Event{}, fmt.Errorf("pull request %d has conflicts: %w", number, err)
	}
	made := newCommit{Tree: strings.TrimSpace(tree), Parents: []string{pull.baseSHA, pull.headSHA}, Message: fmt.Sprintf("Merge pull request #%d\n", number)}
	sha, err := s.writeCommit(made, identityOf(actor), webFlow(), true)
	if err != nil {
		return Event{}, err
	}
	if _, err := s.git(nil, "update-ref", "refs/heads/"+pull.Base, sha, pull.baseSHA); err != nil {
		return Event{}, err
	}
	pull.State, pull.mergeSHA = "closed", sha
	return s.topicEvent("closed", actor, pull, object{}), nil
}
