package rules

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

func TestAskAndControlsCoverTheSameCalls(t *testing.T) {
	t.Parallel()
	classes, commands := []string{"destructive"}, []string{"npm publish"}
	list := Of(config.Config{Protect: []string{"a"}, Ask: config.Ask{Classes: classes, Commands: commands},
		Controls: []config.Control{{Name: "class", BlockClasses: classes}, {Name: "command", BlockCommands: commands}}})
	for command, want := range map[string][2]string{
		"npm test":           {"", ""},
		"cd a; npm publish":  {`ask.commands lists "npm publish"`, "the command runs npm publish"},
		"git reset --hard a": {"ask.classes lists destructive", "the call is of the class destructive"},
	} {
		verdict := shell.Classify(command, shell.Place{Dir: "/repo"})
		if got := [2]string{list.Asking().Covers("bash", verdict), list[1].Covers("bash", verdict) + list[2].Covers("bash", verdict)}; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAPatchIsAWriteAndAnEdit(t *testing.T) {
	t.Parallel()
	for listed, want := range map[string]string{"write": "ask.tools lists write", "edit": "ask.tools lists edit", "read": ""} {
		ask := Of(config.Config{Ask: config.Ask{Tools: []string{listed}}}).Asking()
		if got := ask.Covers(tools.Patch, shell.Only(shell.Write)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
