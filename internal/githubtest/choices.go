package githubtest

import (
	"cmp"
	"fmt"
	"time"
)

// SetDraft plays a person who makes a pull request a draft, or ready for review.
func (s *pullServer) SetDraft(number int, actor string, draft bool) {
	defer s.lock()()
	s.chooseDraft(s.mustPull(number), actor, draft)
}

func (s *pullServer) chooseDraft(pull *topic, actor string, draft bool) {
	if pull.Draft == draft {
		return
	}
	step := historyStep{id: s.newID(), event: "ready_for_review", actor: actor, at: time.Now()}
	if draft {
		step.event = "convert_to_draft"
	}
	pull.Draft, pull.history = draft, append(pull.history, step)
}

// Reopen plays a person who reopens a pull request.
func (s *pullServer) Reopen(number int) error {
	defer s.lock()()
	pull := s.mustPull(number)
	if problems := s.branchProblems(pull); problems != nil || pull.mergeSHA != "" {
		return fmt.Errorf("GitHub would not reopen pull request %d: %+v", number, problems)
	}
	pull.State = "open"
	return nil
}

// Retarget plays a person who gives a pull request another base.
func (s *pullServer) Retarget(number int, base string) {
	defer s.lock()()
	s.mustPull(number).Base = base
}

// follow brings an open pull request up to date with its branches. It closes when its own is deleted, and then keeps
// its commits.
func (s *pullServer) follow(pull *topic) {
	if pull.State == "open" {
		pull.baseSHA = cmp.Or(s.repo.branchTip(pull.Base), pull.baseSHA)
	}
	if pull.fork {
		return
	}
	switch tip := s.repo.branchTip(pull.Head); {
	case tip == "":
		pull.State = "closed"
		_, _ = s.repo.git(nil, "update-ref", fmt.Sprintf("refs/pull/%d/head", pull.Number), pull.headSHA) // a fetch tells if this failed
	case pull.State == "open":
		pull.headSHA = tip
	}
}
