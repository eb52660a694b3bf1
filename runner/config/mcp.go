package config

// MCPServer is a server whose tools the agent can call. The supervisor talks to it, so the agent never sees the secret.
type MCPServer struct {
	Name string `json:"name" form:"lower"`
	// Exactly one is set: URL for streamable HTTP, or Command, a program and its arguments, for stdio.
	URL     string   `json:"url,omitempty"`
	Command []string `json:"command,omitempty"`
	// Headers go with each request to URL. Secret names the variable whose value goes in SecretHeader, or else as a bearer token.
	// A Command gets the secret in the variable SecretEnv, or else in Secret.
	Headers      map[string]string `json:"headers,omitempty"`
	Secret       string            `json:"secret,omitempty"`
	SecretHeader string            `json:"secret_header,omitempty"`
	SecretEnv    string            `json:"secret_env,omitempty"`
	// Tools, if set, are the only ones on offer besides ReadOnly. A call of any tool outside ReadOnly is a remote effect.
	Tools    []string `json:"tools,omitzero"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Recall and Retain make it a memory server, of which the agent gets only ReadOnly and Recall.
	Recall MemoryTool `json:"recall,omitzero"`
	Retain MemoryTool `json:"retain,omitzero"`
	// Seconds bounds connecting, and one call. It is 60 when not set.
	Seconds float64 `json:"seconds,omitempty"`
}

// MemoryTool is a server's tool that takes text in Argument, and the fixed arguments With.
type MemoryTool struct {
	Tool     string            `json:"tool"`
	Argument string            `json:"argument"`
	With     map[string]string `json:"with,omitempty"`
}

// IsMemory reports whether the server is recalled from, or retains.
func (s MCPServer) IsMemory() bool { return s.Recall.Tool != "" || s.Retain.Tool != "" }
