package config

// Control is a rule that runs at a hook of the agent's work. Exactly one of the fields from BlockRead to Go is set.
type Control struct {
	Name string `json:"name" form:"lower"`

	// BlockRead and BlockWrite are patterns from the repository's root. BlockCommands are the first words of commands,
	// and BlockClasses classes of calls, such as remote.
	BlockRead     []string `json:"block_read,omitempty"`
	BlockWrite    []string `json:"block_write,omitempty"`
	BlockCommands []string `json:"block_commands,omitempty"`
	BlockClasses  []string `json:"block_classes,omitempty" form:"lower"`
	// AfterEdit is a command that must succeed after each call that changes a file.
	AfterEdit string `json:"after_edit,omitempty"`
	// Require is a command that must succeed before the agent may stop, or the word accept.
	Require  string   `json:"require,omitempty"`
	Coverage Coverage `json:"coverage,omitzero"`
	// Context is text for the agent.
	Context   string `json:"context,omitempty"`
	ToolCalls int    `json:"tool_calls,omitempty"`
	// Run is a command, and Go the name of a registered control. Either decides at Hooks.
	Run string `json:"run,omitempty"`
	Go  string `json:"go,omitempty"`

	// Hooks are among start, before_tool, after_tool and stop.
	Hooks []string `json:"hooks,omitempty" form:"lower"`
	// Verdict is block or ask, for the four that block. It is block when not set.
	Verdict string `json:"verdict,omitempty" form:"lower"`
	// Reason is added to what the control says when it objects.
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	When    When    `json:"when,omitzero"`
	// Sets lists the flags that are set once the control has objected, or has given its Context.
	Sets  []string     `json:"sets,omitempty" form:"lower"`
	Limit ControlLimit `json:"limit,omitzero"`
}

// Coverage demands that the last percentage which Run prints is at least Floor.
type Coverage struct {
	Run   string  `json:"run"`
	Floor float64 `json:"floor"`
}

// When is met if the change has a path that matches any of Changed, and all of Flags are set. An empty list sets no condition.
type When struct {
	Changed []string `json:"changed,omitempty"`
	Flags   []string `json:"flags,omitempty" form:"lower"`
}

// DefaultControlTimes is the limit of the controls that would otherwise keep the agent going round: those at stop, and ToolCalls.
const DefaultControlTimes = 3

// ControlLimit takes the exit Then, which is give_up, fail or ask, at a control's objection number Times.
type ControlLimit struct {
	Times int    `json:"times,omitempty"`
	Then  string `json:"then,omitempty" form:"lower"`
}
