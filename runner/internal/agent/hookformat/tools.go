package hookformat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// Tool is what is known of another agent's tool.
type Tool struct {
	// Ours is empty if Surehand has no counterpart. Exact means that ours can take over a call of it.
	Ours  string
	Exact bool
	// Idle means that it only keeps the program's own notes or waits, and so is no effect.
	Idle bool
	// Class is empty for a shell, whose command decides.
	Class shell.Class
}

// ToolNamed takes a name in any letter case. A patch is not among the tools, since it can come through several.
func ToolNamed(name string) Tool {
	name = strings.ToLower(name)
	switch name {
	case "bash":
		return Tool{Ours: name, Exact: true}
	case "read", "view_image", "view":
		return Tool{Ours: "read", Exact: name != "view", Class: shell.Read}
	case "write", "create":
		return Tool{Ours: "write", Exact: name == "write", Class: shell.Write}
	case "edit", "multiedit", "notebookedit", "str_replace_editor":
		return Tool{Ours: "edit", Exact: name == "edit", Class: shell.Write}
	case "grep", "rg":
		return Tool{Ours: "grep", Exact: name == "grep", Class: shell.Read}
	case "glob":
		return Tool{Ours: name, Exact: true, Class: shell.Read}
	case "todowrite", "update_plan", "wait", "sleep", "clock__curr_time", "invalid":
		return Tool{Idle: true, Class: shell.Read}
	case "webfetch", "web_fetch", "websearch", "web_search", "toolsearch", "report_intent", "askuserquestion", "ask_user", "update_todo", "read_bash", "list_bash":
		return Tool{Class: shell.Read}
	}
	if strings.HasPrefix(name, "mcp__") {
		return Tool{Class: shell.Remote}
	}
	return Tool{Class: shell.Opaque}
}

// Given has each argument under all its names: those of Claude Code and Codex, of OpenCode, and of Copilot.
type Given struct {
	Command, Pattern, PatchText string
	Timeout, Offset, Limit      json.Number
	All                         bool `json:"replace_all"`
	ReplaceAll                  bool
	Paths                       Paths

	FilePath      string `json:"file_path"`
	NotebookPath  string `json:"notebook_path"`
	CamelFilePath string `json:"filePath"`
	Path          string `json:"path"`

	Content  string `json:"content"`
	FileText string `json:"file_text"`

	OldString      string `json:"old_string"`
	CamelOldString string `json:"oldString"`
	OldStr         string `json:"old_str"`

	NewString      string `json:"new_string"`
	CamelNewString string `json:"newString"`
	NewStr         string `json:"new_str"`
}

// Paths is one path or a list, as Copilot's searches take them.
type Paths []string

// UnmarshalJSON takes either form.
func (p *Paths) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		*p = Paths{Text(value)}
		return nil
	}
	return json.Unmarshal(value, (*[]string)(p))
}

// Ours are the arguments as our own tools name them. An empty text that was given differs from none.
type Ours struct {
	Command *string `json:"command,omitempty"`
	Timeout float64 `json:"timeout,omitempty"`
	Path    string  `json:"path,omitempty"`
	Offset  int64   `json:"offset,omitempty"`
	Limit   int64   `json:"limit,omitempty"`
	Pattern string  `json:"pattern,omitempty"`
	Content *string `json:"content,omitempty"`
	Old     *string `json:"old,omitempty"`
	New     *string `json:"new,omitempty"`
	All     bool    `json:"all,omitempty"`
}

// Places lists each different path that is given. A tool reads only its own name for one, so none may go unjudged.
func (g Given) Places() (paths []string) {
	for _, path := range []string{g.FilePath, g.NotebookPath, g.CamelFilePath, g.Path} {
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Written is the content of a write.
func (g Given) Written() string { return cmp.Or(g.Content, g.FileText) }

// Edit is the text to find, and what replaces it.
func (g Given) Edit() (before, after string) {
	return cmp.Or(g.OldString, g.CamelOldString, g.OldStr), cmp.Or(g.NewString, g.CamelNewString, g.NewStr)
}

// FromRoot names a path that was given in dir as our own tools take it: from root if it is below that, or else whole.
func FromRoot(root, dir, path string) string {
	return strings.TrimPrefix(files.Within(dir, path), root+"/")
}
