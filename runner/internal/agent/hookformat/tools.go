package hookformat

import (
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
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
