// Package scaffold holds the text of the files that `surehand init` writes.
package scaffold

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config/providers"
)

//go:embed workflow.yml
var workflow string

const commentTriggers = `  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  issues:
    types: [labeled]
`

// withCache gives the workflow from before it had a cache-mode and passed on a key for sealing.
var withCache = strings.NewReplacer(
	"# The job that runs the agent must not write what other workflows restore, and no job here needs the cache.\ncache-mode: none\n", "",
	"          SUREHAND_SEAL_KEY: ${{ secrets.SUREHAND_SEAL_KEY }} # optional: seals conversations, in place of the keys above\n", "",
	"Each HTTP tool, MCP server and registry in", "Each HTTP tool in")

// withoutVerdict takes that back to before it had a commit status and the output proof.
var withoutVerdict = strings.NewReplacer(
	"      statuses: write # the verdict on the checked commit, which branch protection can require\n", "",
	"      proof: ${{ steps.publish.outputs.proof }}\n", "")

// asFirstReleased gives the workflow as the first release wrote it, which init updates like any unedited one.
var asFirstReleased = strings.NewReplacer(
	"      timeout-minutes: ${{ steps.admit.outputs.timeout-minutes }}\n", "",
	"          ANTHROPIC_BASE_URL: ${{ vars.ANTHROPIC_BASE_URL || secrets.ANTHROPIC_BASE_URL }} # only for a gateway\n", "",
	"          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL || secrets.OPENAI_BASE_URL }}\n", "",
	"${{ fromJSON(needs.admit.outputs.timeout-minutes || '60') }} # follows from budget.minutes", "60")

// firstKeys are those that the first release passed on. The list never changes.
var firstKeys = strings.Fields("ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY OPENROUTER_API_KEY GROQ_API_KEY MISTRAL_API_KEY DEEPSEEK_API_KEY SUREHAND_API_KEY")

// Workflow is all that varies in the workflow.
type Workflow struct {
	// Action is where the action lives, as OWNER/REPO@REF.
	Action string
	// Trigger and Label are those of a checked config.
	Trigger, Label string
	// Bot leaves comments, reviews and labels to the GitHub App, whose caps then apply.
	Bot bool
}

// Text returns the workflow's file.
func (w Workflow) Text() string {
	var keys []string
	for _, p := range providers.WithKeys() {
		keys = append(keys, p.KeyVariable)
	}
	return w.withKeys(keys)
}

func (w Workflow) withKeys(keys []string) string {
	env := ""
	for _, key := range keys {
		env += "          " + key + ": ${{ secrets." + key + " }}\n"
	}
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	text := strings.Replace(workflow, "          KEYS:\n", env, 1)
	if w.Bot {
		text = strings.Replace(text, commentTriggers, "", 1)
	}
	return strings.NewReplacer("OWNER/REPO@REF", w.Action, "'TRIGGER'", quote(w.Trigger), "'LABEL'", quote(w.Label)).Replace(text)
}

// ReadWorkflow undoes Text. It reports false for a workflow that was edited in any other way.
func ReadWorkflow(text string) (w Workflow, unedited bool) {
	between := func(before, after string) string {
		_, rest, _ := strings.Cut(text, before)
		value, _, _ := strings.Cut(rest, after)
		return strings.ReplaceAll(value, "''", "'")
	}
	w = Workflow{between("uses: ", "\n"), between("comment.body, '", "') ||\n"), between("label.name == '", "')\n"),
		!strings.Contains(text, commentTriggers)}
	earlier, first := withCache.Replace(w.Text()), withCache.Replace(w.withKeys(firstKeys))
	return w, slices.Contains([]string{w.Text(), earlier, withoutVerdict.Replace(earlier), asFirstReleased.Replace(withoutVerdict.Replace(first))}, text)
}
