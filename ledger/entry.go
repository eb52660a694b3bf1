package ledger

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Entry is one line of a task's history: an effect's step to a new state, or a note of the caller's own.
type Entry struct {
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	// Effect is the effect's number within its task, counted from 1. It is 0 for a note.
	Effect int             `json:"effect,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
}

// Kind is the state that an entry takes its effect to. A note's kind is the caller's choice.
type Kind string

// The states of an effect.
const (
	Intended Kind = "intended" // known, and certainly not run
	Waiting  Kind = "waiting"  // needs an approval first
	Approved Kind = "approved"
	Denied   Kind = "denied"
	Started  Kind = "started" // may be running, or may have run
	Unknown  Kind = "unknown" // was started, and nothing can tell whether it happened
	Landed   Kind = "landed"  // a person says that it happened
	Retry    Kind = "retry"   // a person says to run it again
	Done     Kind = "done"
)

// follows lists the states that may come after each one. Nothing follows Done, and only a person's answer
// follows Unknown: that is what keeps an effect from running twice.
var follows = map[Kind][]Kind{
	Intended: {Waiting, Started, Done},
	Waiting:  {Waiting, Approved, Denied},
	Approved: {Started},
	Denied:   {Done},
	Started:  {Started, Unknown, Done},
	Unknown:  {Landed, Retry},
	Landed:   {Done},
	Retry:    {Started},
}

// effect is what an effect's entries add up to.
type effect struct {
	state  Kind
	intent json.RawMessage
	latest json.RawMessage
}

// advance applies entry to effects, in place, unless the step is not allowed.
func advance(effects []effect, entry Entry) ([]effect, error) {
	switch {
	case entry.Effect == 0:
		return effects, nil
	case entry.Kind == Intended && entry.Effect == len(effects)+1:
		return append(effects, effect{state: Intended, intent: entry.Data}), nil
	case entry.Effect < 0 || entry.Effect > len(effects):
		return nil, fmt.Errorf("effect %d was never intended", entry.Effect)
	}
	current := &effects[entry.Effect-1]
	if current.state == "" {
		return nil, fmt.Errorf("effect %d is from before a claim with Last, so it cannot become %s", entry.Effect, entry.Kind)
	}
	if !slices.Contains(follows[current.state], entry.Kind) {
		return nil, fmt.Errorf("effect %d is %s, so it cannot become %s", entry.Effect, current.state, entry.Kind)
	}
	current.state, current.latest = entry.Kind, entry.Data
	return effects, nil
}

// checkEntries reports whether advance would take all of entries, and leaves effects as they were.
// It touches only the effects that entries name, so its cost does not grow with the task.
func checkEntries(effects []effect, entries []Entry) (err error) {
	known := effects
	for _, entry := range entries {
		if i := entry.Effect - 1; i >= 0 && i < len(known) {
			defer func(before effect) { known[i] = before }(known[i])
		}
		effects, err = advance(effects, entry)
		if err != nil {
			return err
		}
	}
	return nil
}

// EffectID names an effect for good. It is the same on every retry, so it can serve as an idempotency key.
func EffectID(task string, effect int) string {
	return fmt.Sprintf("%s-%d", task, effect)
}
