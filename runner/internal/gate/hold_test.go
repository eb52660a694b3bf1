package gate

import (
	"errors"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/result"
)

// connects makes each command ask for one connection, and then end with err. It counts those that were let through.
func (b *bench) connects(err error) (connections *int) {
	connections = new(int)
	b.during = func(_ process.Command, hold Hold) (process.Result, error) {
		if hold != nil && hold(b.t.Context(), "example.com") == nil {
			*connections++
			if b.stored.Kind != ledger.Started || !strings.Contains(string(b.stored.Data), `"remote":true`) {
				b.t.Errorf("a connection was let through when the checkpoint ended with %s", b.stored.Data)
			}
		}
		return process.Result{}, err
	}
	return connections
}

func TestAConnectionWaitsForItsRecord(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		policy      Policy
		racing      bool
		storeErr    error
		connections int
		text        string
	}{
		"once it is stored":       {connections: 1},
		"the store is down":       {storeErr: errors.New("the store is down"), text: "was refused"},
		"nobody is there":         {policy: Policy{Unattended: true}},
		"one of several attempts": {racing: true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.policy)
			b.Advance(func(s *journal.Stages) { s.Racing = c.racing })
			b.storeErr = c.storeErr
			connections := b.connects(nil)
			b.expect(b.call(bash("./deploy")), ledger.Done, 1, c.text)
			if *connections != c.connections || b.Effects[0].Remote != (c.connections > 0) {
				t.Errorf("got %d connections, and %+v", *connections, b.Effects[0])
			}
		})
	}
}

func TestACrashAfterAConnectionAsks(t *testing.T) {
	b := newBench(t, Policy{})
	b.connects(errCrash)
	if err := b.call(bash("./deploy")); !errors.Is(err, errCrash) {
		t.Fatal(err)
	}
	b.restart()
	b.expect(b.next(), ledger.Unknown, 1, "it connected to example.com")
}

func TestAScriptThatProvesRemoteNeedsApproval(t *testing.T) {
	b := newBench(t, asking(config.Ask{Classes: []string{"remote"}}))
	connections := b.connects(nil)
	b.expect(b.call(bash("./deploy")), ledger.Done, 1, "make exactly the same call again")
	b.expect(b.call(bash("./deploy")), ledger.Waiting, 1, "ask.classes lists remote")
	b.Decide(result.Approve, "")
	b.expect(b.next(), ledger.Done, 2, "")
	if *connections != 1 {
		t.Errorf("got %d connections, want only the approved one", *connections)
	}
}

func TestNoConnectionOutlivesItsCommand(t *testing.T) {
	b := newBench(t, Policy{})
	var late Hold
	b.during = func(_ process.Command, hold Hold) (process.Result, error) {
		late = hold
		return process.Result{}, nil
	}
	b.expect(b.call(bash("./deploy")), ledger.Done, 1, "")
	if late(t.Context(), "example.com") == nil {
		t.Error("it was let through")
	}
}
