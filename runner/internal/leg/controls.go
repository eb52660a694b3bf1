package leg

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/result"
)

// guard puts a gate under the controls.
func (l *Leg) guard(*gate.Gate) {}

// controlsBeforeRequest runs before each request of the agent's, when no call is open.
func (l *Leg) controlsBeforeRequest(context.Context) error { return nil }

// controlsAtStop returns what sends the agent back.
func (l *Leg) controlsAtStop(context.Context) (string, error) { return "", nil }

// controlsAtStart runs before any request of a leg.
func (l *Leg) controlsAtStart(context.Context) error { return nil }

func (l *Leg) accountControls(*result.Result) {}
