package plugin

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
)

const skillFile = "SKILL.md"

// prompts judges the parts that are words for a model, with the readers that a task uses.
func (a *audit) prompts() {
	a.judgeEach("agent", "agents", library.IsMarkdown, judgeAgent)
	a.judgeEach("command", "commands", library.IsMarkdown, judgeRecipe)
	if a.manifest["skills"] == nil && slices.Contains(a.paths, skillFile) {
		a.judge("skill", skillFile, a.judgeSkill)
	}
	a.judgeEach("skill", "skills", func(name string) bool { return strings.EqualFold(path.Base(name), skillFile) }, a.judgeSkill)
}

// verdict returns why a file is admitted, or as an error why it is refused.
type verdict func(name string, data []byte) (string, error)

func (a *audit) judgeEach(kind, key string, isOne func(string) bool, decide verdict) {
	found, inline := a.locate(kind, key, key)
	for _, name := range found {
		if isOne(name) || !a.regular[name] {
			a.judge(kind, name, decide)
		}
	}
	for range inline {
		a.refuse(kind, key+" in "+manifestPath, "it is defined in the manifest, and Surehand reads only Markdown files")
	}
}

func (a *audit) judge(kind, name string, decide verdict) {
	reason := ""
	data, err := a.read(name, library.MaxFileBytes)
	if err == nil {
		reason, err = decide(name, data)
	}
	if err != nil {
		reason = err.Error()
	}
	a.parts = append(a.parts, Part{Kind: kind, Name: name, Reason: reason, Admitted: err == nil})
}

func judgeAgent(name string, data []byte) (string, error) {
	s, err := library.ReadSubagent(name, data)
	return fmt.Sprintf("as the subagent %s, with only %s%s", s.Name, strings.Join(tools.ReadOnly, ", "), ignoring(s.Ignored)), err
}

func judgeRecipe(name string, data []byte) (string, error) {
	p := library.ReadPlaybook(name, data)
	switch {
	case p.Fault != nil:
		return "", p.Fault
	case slices.Contains(p.Ignored, "hooks"):
		return "", errors.New("it brings hooks, which would run outside the gate")
	case regexp.MustCompile("(?m)(^|\\s)!`|^\\s*```!").MatchString(p.Text):
		return "", errors.New("it runs a shell command as it loads, outside the gate")
	case strings.Contains(p.Text, "CLAUDE_PLUGIN_") || strings.Contains(p.Text, "CLAUDE_SKILL_DIR"):
		return "", errors.New("it needs the plugin's own files, which a task does not have")
	}
	return "as the playbook " + p.Name + ignoring(p.Ignored), nil
}

// judgeSkill refuses a skill that mentions a file beside it, as a playbook is one file.
func (a *audit) judgeSkill(name string, data []byte) (string, error) {
	folder := path.Dir(name)
	for _, other := range a.under(folder) {
		if beside := strings.TrimPrefix(other, folder+"/"); other != name && strings.Contains(string(data), beside) {
			return "", fmt.Errorf("it needs %s, and a playbook is one file", beside)
		}
	}
	if folder == "." {
		return judgeRecipe(name, data)
	}
	return judgeRecipe(folder+".md", data)
}

func ignoring(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "; ignored: " + strings.Join(keys, ", ")
}
