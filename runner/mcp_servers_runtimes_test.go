//go:build ci

package runner_test

import "testing"

func TestMCPServersUnderAnotherRuntime(t *testing.T) {
	w := newWorld(t, nil)
	s := w.startTracker("read_only: [search]", false)
	claudeCode.host(w, claudeCode.bash(`surehand-tool tracker__search {"text":"bugs"}`), claudeCode.bash(`surehand-tool tracker__create_issue {"text":"a bug"}`),
		claudeCode.bash(`surehand-tool finish {"status":"no_change","summary":"Filed."}`))
	run := w.run(0)
	contains(t, w.lastRequest(), "tracker__create_issue: From the MCP server tracker", "search of bugs for Bearer [redacted]")
	equal(t, "the remote effects", len(run.Effects), 1)
	equal(t, "the calls", s.calls(), 2)
}
