//go:build ci

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestControlContextOutlastsCompaction(t *testing.T) {
	const rule = "Write no tabs."
	w := newWorld(t, tree{config.Path: "models: [{model: compat/scripted, context: 8000}]\ncontrols: [{name: style, context: " + rule + "}]"})
	var step atomic.Int32
	w.script(func(request modeltest.Request) modeltest.Turn {
		n := step.Add(1)
		if !slices.ContainsFunc(request.Messages, func(m modeltest.Message) bool { return strings.Contains(m.Text, rule) }) {
			t.Errorf("request %d lacks the context", n)
		}
		if n > 40 {
			return modeltest.Say("Done.")
		}
		return modeltest.Bash(fmt.Sprintf(": %s; echo %d", strings.Repeat("word ", 600), n))
	})
	w.setenv("SUREHAND_MODEL=")
	e := w.run(0).expect(result.NotChecked, result.Clean)
	if told, compactions := e.Controls[0].Times, strings.Count(e.stderr.String(), "Compacted"); told < 2 || told > compactions+1 {
		t.Errorf("the context was given %d times in %d compactions", told, compactions)
	}
}

func TestControlsAtStopSeeWhatWasWrittenAfterTheLastCall(t *testing.T) {
	w := newWorld(t, tree{config.Path: "accept: 'true'\ncontrols:\n- {name: lint, after_edit: 'true'}\n" +
		"- {name: schema, require: 'false', when: {changed: [schema.sql]}, limit: {times: 1}}"})
	w.script(func(request modeltest.Request) modeltest.Turn {
		if len(request.Messages) == 1 {
			return modeltest.Bash("touch notes.txt")
		}
		if err := os.WriteFile(filepath.Join(w.repo, "schema.sql"), nil, 0o644); err != nil { // as a generator in the background would
			t.Error(err)
		}
		return modeltest.Say("Done.")
	})
	contains(t, w.run(1).expect(result.NotChecked, result.Other, "notes.txt", "schema.sql").Reason, "schema failed the task")
}
