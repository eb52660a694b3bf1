//go:build linux && ci && containers

package action_test

import (
	"os"
	"testing"
)

// TestChaosBehindTheNetworkGate has the points at which a sandbox knows a remote call only by its connection.
func TestChaosBehindTheNetworkGate(t *testing.T) {
	if os.Getenv("SUREHAND_TEST_IMAGE") == "" {
		t.Fatal("this test needs an engine and images of its own: run it under .ci/with-engine")
	}
	effects := []effect{anAppend, keyedCurl, aCommit, plainCurl, underPython}
	ordeals := []ordeal{
		{name: "started", strikes: atPoints(5, "started"), unasked: true},
		{name: "held", strikes: atEach(effects, "held")},
		{name: "stored", strikes: atEach(effects, "stored")},
		{name: "the intent's reply was lost", strikes: []strike{{event: "after finalize", skip: 5}}},
		{name: "in mid-request", strikes: []strike{{event: "after keyed-curl"}, {event: "after plain-curl"}, {event: "after under-python"}}},
		{name: "ran", strikes: atEach(effects, "ran")},
		{name: "Claude Code", runtime: "claude-code", strikes: []strike{{event: "after under-python"}}},
		{name: "OpenCode", runtime: "opencode", strikes: []strike{{event: "after plain-curl"}}},
		{name: "Codex", runtime: "codex", strikes: []strike{{point: "held:4"}, {event: "after under-python"}}},
	}
	for i := range ordeals {
		ordeals[i].effects, ordeals[i].onRunner, ordeals[i].sandboxed = effects, true, true
	}
	runOrdeals(t, ordeals...)
}

// TestChaosInTheLocalSandbox needs no engine, only the address that comes with one. It has a sample of the points at which
// the gate and a kept disk meet. The flag -local runs the whole matrix and the random kills there.
func TestChaosInTheLocalSandbox(t *testing.T) {
	effects := []effect{anAppend, keyedCurl, aCommit, plainCurl, probedTool}
	ordeals := []ordeal{
		{name: "held", strikes: atEach(effects, "held")},
		{name: "ran", strikes: atEach(effects, "ran")},
		{name: "in mid-request", strikes: []strike{{event: "before keyed-curl", victims: withWorker}, {event: "after plain-curl", victims: powerCut},
			{event: "after probed-tool"}, {point: "finished"}, {point: "checked"}}},
		{name: "Codex", runtime: "codex", strikes: []strike{{event: "after probed-tool"}}},
	}
	for i := range ordeals {
		ordeals[i].effects, ordeals[i].local, ordeals[i].sandboxed = effects, true, true
	}
	runOrdeals(t, ordeals...)
}
