package gate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/rules"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/result"
)

const post = "curl -d x https://example.com"

func asking(ask config.Ask) Policy { return Policy{Rules: rules.Of(config.Config{Ask: ask})} }

func TestACallRunsWaitsOrIsRefused(t *testing.T) {
	t.Parallel()
	const runs, waits, refused = "runs", "waits", "refused"
	host := Policy{OnHost: true}
	for name, c := range map[string]struct {
		policy     Policy
		call       model.Call
		want, text string
	}{
		"a plain command":            {host, bash("ls"), runs, "ran"},
		"an unknown tool":            {host, model.Call{Name: "fly", Arguments: "{}"}, refused, "no tool named"},
		"broken arguments":           {host, model.Call{Name: "bash", Arguments: "{"}, refused, "not a valid JSON"},
		"a subagent that is absent":  {host, model.Call{Name: tools.Subagent, Arguments: `{"name":"a","task":"b"}`}, refused, "no tool named"},
		"a write when read-only":     {Policy{Only: tools.ReadOnly}, write("a"), refused, "read-only"},
		"a write outside, on a host": {host, write("/elsewhere/a"), waits, "outside the workspace"},
		"the same in a sandbox":      {Policy{}, write("/elsewhere/a"), runs, "ran"},
		"destruction on a host":      {host, bash("git reset --hard"), waits, "destructive"},
		"destruction in a sandbox":   {Policy{}, bash("git reset --hard"), runs, "ran"},
		"a listed command":           {asking(config.Ask{Commands: []string{"npm publish"}}), bash("ls && npm publish"), waits, "ask.commands"},
		"a listed class":             {asking(config.Ask{Classes: []string{"remote"}}), bash(post), waits, "ask.classes"},
		"a listed tool":              {asking(config.Ask{Tools: []string{"write"}}), write("a"), waits, "ask.tools"},
		"nobody to ask":              {Policy{OnHost: true, Unattended: true}, bash("git reset --hard"), refused, "would need a person"},
		"remote with nobody there":   {Policy{OnHost: true, Unattended: true}, bash(post), refused, "switched off"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.policy)
			switch err := b.call(c.call); c.want {
			case runs:
				b.expect(err, ledger.Done, 1, c.text)
			case waits:
				b.expect(err, ledger.Waiting, 0, c.text)
			default:
				b.expect(err, ledger.Done, 0, c.text)
			}
		})
	}
}

func TestAnAnswerCountsForOneCall(t *testing.T) {
	t.Parallel()
	for answer, runs := range map[result.Answer]int{result.Approve: 1, result.Deny: 0} {
		t.Run(string(answer), func(t *testing.T) {
			b := newBench(t, asking(config.Ask{Tools: []string{"bash"}}))
			b.expect(b.call(bash("ls")), ledger.Waiting, 0, "")
			need := b.Needs()[0]
			b.policy.Decisions = []result.Decision{{ID: need.ID, Digest: need.Digest, Answer: answer}}
			b.restart()
			b.expect(b.next(), ledger.Done, runs, "")
			b.expect(b.call(bash("ls")), ledger.Waiting, runs, "")
		})
	}
}

func TestWhatIsRecordedOfACall(t *testing.T) {
	b := newBench(t, Policy{})
	b.during = func(command process.Command, _ Hold) (process.Result, error) {
		return process.Result{Output: "our-key " + strings.Join(command.Env, " ")}, nil
	}
	b.expect(b.call(bash("ls")), ledger.Done, 1, "[redacted] SUREHAND_EFFECT_ID="+ledger.EffectID("task", 1))
	b.expect(b.call(write("a")), ledger.Done, 2, "")
	b.restart()
	if len(b.Effects) != 2 || !b.Effects[0].ReadOnly || b.Effects[1].ReadOnly || len(b.Saves) != 1 {
		t.Errorf("want a read, and a write with its save; got %+v and %v", b.Effects, b.Saves)
	}
}

func TestNothingLeavesWithoutACheckpoint(t *testing.T) {
	b := newBench(t, Policy{OnHost: true})
	b.storeErr = errors.New("the store is down")
	b.expect(b.call(bash(post)), ledger.Done, 0, "the store is down")
}

func TestACrashIsSettled(t *testing.T) {
	t.Parallel()
	host := Policy{OnHost: true}
	for name, c := range map[string]struct {
		policy Policy
		call   model.Call
		// left is what the file a has after the crash.
		left  string
		state ledger.Kind
		runs  int
		text  string
	}{
		"a read runs again":           {host, bash("ls"), "", ledger.Done, 2, "ran"},
		"a sandbox is rolled back":    {Policy{}, bash("./deploy"), "", ledger.Done, 2, "ran"},
		"a script on a host asks":     {host, bash("./deploy"), "", ledger.Unknown, 1, "nothing here can show"},
		"a request asks":              {host, bash(post), "", ledger.Unknown, 1, ""},
		"a keyed request runs again":  {host, bash(post + ` -H "Idempotency-Key: $SUREHAND_EFFECT_ID"`), "", ledger.Done, 2, "ran"},
		"a write that landed":         {host, write("a"), "new", ledger.Done, 1, "it took effect"},
		"a write that did not":        {host, write("a"), "", ledger.Done, 2, "ran"},
		"a file with other content":   {host, write("a"), "other", ledger.Unknown, 1, ""},
		"inputs that did not move":    {Policy{Lost: []string{"dist"}}, bash("npm publish"), "", ledger.Done, 1, "did not move with the work"},
		"with the gate off, anything": {Policy{OnHost: true, Off: true}, bash(post), "", ledger.Done, 2, "ran"},
	} {
		t.Run(name, func(t *testing.T) {
			b := crashed(t, c.policy, c.call)
			if c.left != "" {
				if err := os.WriteFile(filepath.Join(b.policy.Place.Dir, "a"), []byte(c.left), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			b.expect(b.next(), c.state, c.runs, c.text)
		})
	}
}

func crashed(t *testing.T, policy Policy, call model.Call) *bench {
	b := newBench(t, policy)
	b.during = func(process.Command, Hold) (process.Result, error) { return process.Result{}, errCrash }
	if err := b.call(call); !errors.Is(err, errCrash) {
		t.Fatal(err)
	}
	b.during = nil
	b.restart()
	return b
}

func TestAPersonSettlesAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	for answer, runs := range map[result.Answer]int{result.Landed: 1, result.Retry: 2} {
		t.Run(string(answer), func(t *testing.T) {
			b := crashed(t, Policy{OnHost: true}, bash(post))
			b.expect(b.next(), ledger.Unknown, 1, "")
			b.Decide(answer, "")
			b.expect(b.next(), ledger.Done, runs, "")
		})
	}
}

func TestTheDeadlineLeavesARiskyCallOpen(t *testing.T) {
	b := newBench(t, Policy{OnHost: true, Overtime: time.Minute})
	b.caller.Deadline = time.Now()
	b.during = func(command process.Command, _ Hold) (process.Result, error) {
		if command.Timeout > time.Minute || command.Timeout <= time.Second {
			t.Errorf("the command got %s, and not the overtime", command.Timeout)
		}
		return process.Result{TimedOut: true}, nil
	}
	b.expect(b.call(bash("ls")), ledger.Done, 1, "timed out")
	if err := b.call(bash(post)); !errors.Is(err, ErrCutShort) || b.Open() == nil {
		t.Errorf("got %v, with %+v open", err, b.Open())
	}
}

func TestACallerRunsItsOwnTools(t *testing.T) {
	b := newBench(t, Policy{})
	b.caller.Lend = func(context.Context) (journal.Answer, error) { return journal.Answer{Text: "lent"}, nil }
	b.caller.Delegate = func(_ context.Context, call tools.Invocation) (string, error) { return "did " + call.Task, nil }
	b.expect(b.call(write("a")), ledger.Done, 0, "lent")
	b.expect(b.call(model.Call{Name: tools.Subagent, Arguments: `{"name":"a","task":"b"}`}), ledger.Done, 0, "did b")
	b.expect(b.call(bash("ls")), ledger.Done, 1, "ran")
}
