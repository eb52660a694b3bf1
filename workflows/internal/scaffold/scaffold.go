// Package scaffold holds the text of the files that `surehand init` writes.
package scaffold

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

// WorkflowPath is where a repository keeps the workflow.
const WorkflowPath = ".github/workflows/surehand.yml"

//go:embed workflow.yml
var workflow string

// Workflow returns the workflow, using the action at OWNER/REPO@REF.
func Workflow(action string) string {
	return strings.ReplaceAll(workflow, "OWNER/REPO@REF", action)
}

// IsWorkflow reports whether text is the workflow, unedited, with the action at any address.
func IsWorkflow(text string) bool {
	_, rest, _ := strings.Cut(text, "uses: ")
	action, _, _ := strings.Cut(rest, "\n")
	return text == Workflow(action)
}

// Config returns a config for project. Go's quoted strings are also YAML's.
func Config(project config.Project) string {
	var text strings.Builder
	text.WriteString("# Surehand's settings. It reads them from the default branch.\n")

	text.WriteString("\n# The container image in which the agent works and the check runs.\n")
	text.WriteString("image: " + strconv.Quote(project.Image) + "\n")

	text.WriteString("\n# Commands that install dependencies. The hosts that they use stay open to the agent.\n")
	if len(project.Setup) == 0 {
		text.WriteString("# setup: [\"make deps\"]\n")
	} else {
		text.WriteString("setup:\n")
	}
	for _, command := range project.Setup {
		text.WriteString("  - " + strconv.Quote(command) + "\n")
	}

	text.WriteString("\n# The check. PASS means that it succeeded on the pull request's tree. Without one, pull requests are drafts.\n")
	if project.Accept == "" {
		text.WriteString("# accept: \"make test\"\n")
	} else {
		text.WriteString("accept: " + strconv.Quote(project.Accept) + "\n")
	}
	return text.String()
}
