// Package result is the outcome of a task as plain data, and the one report made from it.
package result

import "time"

// Schema names the version of Result's JSON form.
const Schema = "result/v1"

// Outcome is the verdict of the acceptance command on the changed tree.
type Outcome string

// Only Pass says that Surehand ran the check on this very tree and saw it succeed.
const (
	Pass       Outcome = "pass"
	Fail       Outcome = "fail"
	NotChecked Outcome = "not_checked"
)

// Ending says how a leg stopped.
type Ending string

// The ways in which a leg ends.
const (
	Clean  Ending = "clean"
	Paused Ending = "paused"
	Limit  Ending = "limit"
	Crash  Ending = "crash"
	Killed Ending = "killed"
	Other  Ending = "other"
)

// Result describes a whole task as of the end of its latest leg.
type Result struct {
	Schema  string  `json:"schema"`
	Task    string  `json:"task"`
	Outcome Outcome `json:"outcome"`
	Ended   Ending  `json:"ended"`
	// Reason says why a leg did not end clean, and what to do about it.
	Reason string `json:"reason,omitempty"`
	// PolicyStop means that a provider's policy has stopped the task, so that it cannot be resumed.
	PolicyStop bool `json:"policy_stop,omitempty"`
	// ResumeAt is when to try again, if a provider's limit ended the leg and time alone will lift it.
	ResumeAt time.Time `json:"resume_at,omitzero"`

	Model string `json:"model,omitempty"`
	// Image is the sandbox's image, or "host" when nothing was sandboxed.
	Image    string `json:"image,omitempty"`
	Baseline *Check `json:"baseline,omitempty"`
	Check    *Check `json:"check,omitempty"`

	Changed []File    `json:"changed"`
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// Refused lists why the change set cannot be published. One entry refuses all of it.
	Refused []Refusal `json:"refused,omitempty"`
	// Patch says where the change is kept: a file, or an artifact's name.
	Patch string `json:"patch,omitempty"`

	// Said is the agent's last message. Nothing in it was verified.
	Said         string        `json:"agent_said,omitempty"`
	Used         Used          `json:"used"`
	Actions      Actions       `json:"actions"`
	RefusedHosts []RefusedHost `json:"refused_hosts,omitempty"`
	NeedsYou     []Need        `json:"needs_you"`
	// Effects lists the remote effects of all legs, and LastEffect is the highest number in any effect's id.
	Effects    []Effect `json:"remote_effects,omitempty"`
	LastEffect int      `json:"last_effect,omitempty"`
	Replies    []Reply  `json:"replies,omitempty"`
	Baton      *Baton   `json:"baton,omitempty"`
	// Notes are Surehand's own remarks, such as that the base branch has moved.
	Notes []string `json:"notes,omitempty"`

	// These are set as far as the preset has such stages.
	Preset   string         `json:"preset,omitempty"`
	Intake   *Intake        `json:"intake,omitempty"`
	Plan     *Plan          `json:"plan,omitempty"`
	Attempts *Attempts      `json:"attempts,omitempty"`
	Review   *Review        `json:"review,omitempty"`
	Controls []ControlEvent `json:"controls,omitempty"`

	// Asked means that the task was a question, and Said its answer. The citations of its Claims resolve at Commit,
	// or in a checkout with uncommitted changes if that is empty.
	Asked         bool     `json:"asked,omitempty"`
	Commit        string   `json:"commit,omitempty"`
	Claims        []Claim  `json:"claims"`
	OpenQuestions []string `json:"open_questions"`

	Delivery *Delivery `json:"delivery,omitempty"`
}

// OK reports whether nothing failed and nothing waits. A pause waits for nobody once the next leg has been started.
func (r *Result) OK() bool {
	ended := r.Ended == Clean || (r.Ended == Paused && r.delivery().Continued)
	return r.Outcome != Fail && ended && len(r.Refused) == 0 && len(r.NeedsYou) == 0 && r.delivery().Problem == ""
}

func (r *Result) delivery() Delivery {
	if r.Delivery == nil {
		return Delivery{}
	}
	return *r.Delivery
}

// Check is one run of the acceptance command.
type Check struct {
	Command string `json:"command"`
	// Tree is the hash of the git tree that was checked.
	Tree     string `json:"tree"`
	ExitCode int    `json:"exit_code"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// SetupFailed means that a setup command failed, so Command never ran.
	SetupFailed bool    `json:"setup_failed,omitempty"`
	Seconds     float64 `json:"seconds"`
	// Output is both ends of what the command printed.
	Output string `json:"output,omitempty"`
}

// Passed reports whether the command ran to its end and succeeded.
func (c *Check) Passed() bool {
	return c != nil && c.ExitCode == 0 && !c.TimedOut && !c.SetupFailed
}

// File is one changed path.
type File struct {
	Path string `json:"path"`
	// Status is "added", "modified" or "deleted".
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Flags draw a reviewer's eye: "test", "manifest", "instructions", "binary", "symlink", "submodule", "executable".
	Flags []string `json:"flags,omitempty"`
}

// LeftOut is something in the workspace that is not part of the change.
type LeftOut struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Refusal is one broken publishing rule. It never quotes a secret.
type Refusal struct {
	Path   string `json:"path,omitempty"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

// Used sums up the model requests of all legs.
type Used struct {
	Requests     int `json:"requests"`
	Tokens       int `json:"tokens"`
	CachedTokens int `json:"cached_tokens"`
	// CostUSD covers the PricedRequests and PricedFailures only, and is nil when there are none: unknown is never $0.
	CostUSD        *float64 `json:"cost_usd"`
	PricedRequests int      `json:"priced_requests"`
	// Of the PricedRequests, these were priced from a list, estimated or free. The provider reported the cost of the rest.
	EstimatedRequests int `json:"estimated_requests,omitempty"`
	ListedRequests    int `json:"list_priced_requests,omitempty"`
	FreeRequests      int `json:"free_requests,omitempty"`
	// PricedFailures gave no reply, and so are not among the Requests, but are in CostUSD. Some of those are estimates.
	PricedFailures    int `json:"priced_failures,omitempty"`
	EstimatedFailures int `json:"estimated_failures,omitempty"`
	// UnpricedTokens count against the token caps: those of requests that were free, or of unknown cost.
	UnpricedTokens int     `json:"unpriced_tokens,omitempty"`
	Seconds        float64 `json:"seconds"`
}

// Actions counts the tool calls in the ledger.
type Actions struct {
	Total  int `json:"total"`
	Reads  int `json:"reads"`
	Local  int `json:"local"`
	Remote int `json:"remote"`
	// NotRun counts calls that were malformed, cut off or denied, or that still wait.
	NotRun int `json:"not_run"`
}

// RefusedHost is a destination that the network gate turned away.
type RefusedHost struct {
	Host  string `json:"host"`
	Count int    `json:"count"`
	// Allow is the config line that would let it through.
	Allow string `json:"allow"`
}

// Need is something that only a person can settle.
type Need struct {
	ID string `json:"id"`
	// Kind is "approval", "unknown" or "question".
	Kind string `json:"kind"`
	// Action is the tool call in question, and Why the reason for asking.
	Action string `json:"action,omitempty"`
	Why    string `json:"why,omitempty"`
	// Digest ties an answer to the call's exact arguments.
	Digest string `json:"digest,omitempty"`
}

// MaxReplies is the most replies that a result holds.
const MaxReplies = 100

// Reply is the agent's answer to a review thread. Nothing in it was verified.
type Reply struct {
	Thread string `json:"thread"`
	Text   string `json:"text"`
}

// Claim is a statement by the model, with the places that it cites.
type Claim struct {
	Text      string   `json:"text"`
	Citations []string `json:"citations"`
}

// Delivery is what publishing did on GitHub.
type Delivery struct {
	Branch         string `json:"branch,omitempty"`
	Commit         string `json:"commit,omitempty"`
	PullRequest    int    `json:"pull_request,omitempty"`
	PullRequestURL string `json:"pull_request_url,omitempty"`
	Draft          bool   `json:"draft,omitempty"`
	RunURL         string `json:"run_url,omitempty"`
	// SourceURL goes before a cited path, to make its link.
	SourceURL string `json:"source_url,omitempty"`
	// Trigger is set where commands can be given as comments, and goes before each.
	Trigger string `json:"trigger,omitempty"`
	// Problem says why the work, or its pull request, could not be delivered, and how to fix that.
	Problem string `json:"problem,omitempty"`
	// CompareURL opens the pull request by hand when only the branch could be pushed.
	CompareURL string `json:"compare_url,omitempty"`
	// CIMayWait means that the workflow's own token pushed, so that GitHub holds the pull request's CI for approval.
	CIMayWait bool `json:"ci_may_wait,omitempty"`
	// Continued means that publishing has started the task's next leg.
	Continued bool `json:"continued,omitempty"`
}
