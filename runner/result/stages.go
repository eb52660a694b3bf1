package result

// Intake is a model's first look at a request.
type Intake struct {
	// Verdict is "go", "questions", "suggest" or "decline", and Difficulty "easy", "mid" or "hard".
	Verdict    string   `json:"verdict"`
	Difficulty string   `json:"difficulty"`
	Reason     string   `json:"reason,omitempty"`
	Questions  []string `json:"questions,omitempty"`
	Suggestion string   `json:"suggestion,omitempty"`
}

// Plan is proposed by a model. Its criteria have no bearing on the outcome.
type Plan struct {
	Goal        string      `json:"goal"`
	NonGoals    []string    `json:"non_goals,omitempty"`
	Constraints []string    `json:"constraints,omitempty"`
	Criteria    []Criterion `json:"criteria"`
	// Risk is "low", "medium" or "high", and Steps the model's guess at the number of requests.
	Risk  string `json:"risk"`
	Steps int    `json:"steps,omitempty"`
	// Tree is the git tree on which the criteria ran, if they have.
	Tree string `json:"tree,omitempty"`
	// Lessons are the ids of those that the planner was given.
	Lessons []string `json:"lessons,omitempty"`
}

// Criterion is a yes-or-no statement, and a command that succeeds if it holds.
type Criterion struct {
	Text    string `json:"text"`
	Command string `json:"command"`
	// Met is nil unless Surehand ran the command. Output is the end of what it printed, or why it did not run.
	Met    *bool  `json:"met"`
	Output string `json:"output,omitempty"`
}

// Review is the opinion of read-only agents that did not write the change.
type Review struct {
	Reviewers int `json:"reviewers"`
	Rounds    int `json:"rounds"`
	// Open lists the findings of the latest round.
	Open      []Finding        `json:"open,omitempty"`
	Decisions []ReviewDecision `json:"decisions,omitempty"`
	// Skipped says why the change, as it now is, was not reviewed, or not by all.
	Skipped string `json:"skipped,omitempty"`
}

// Finding is a reviewer's objection. Only a blocking one sends the agent back.
type Finding struct {
	Text     string `json:"text"`
	Where    string `json:"where,omitempty"`
	Blocking bool   `json:"blocking"`
}

// ReviewDecision is what the agent did about a round's findings.
type ReviewDecision struct {
	Findings []Finding `json:"findings"`
	Changed  bool      `json:"changed"`
	Said     string    `json:"agent_said"`
}

// Attempts says which of a hard task's attempts this is. All before it changed nothing, or did not pass the check.
type Attempts struct {
	Made    int `json:"made"`
	Allowed int `json:"allowed"`
}
