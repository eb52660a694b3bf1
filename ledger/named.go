package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

const maxNameBytes = 1024

// intent is the data of an Intended entry that Once wrote. Its key carries the version of all that Once stores.
type intent struct {
	Name string `json:"once/v1"`
}

// names finds a task's effects by the names given to Once. The task's mutex guards it.
type names struct {
	numbers map[string]int
	// indexed counts the effects looked at, so that a task that never uses Once pays nothing.
	indexed int
	running map[string]chan struct{}
}

// find returns the effect's number, or 0.
func (n *names) find(effects []effect, name string) int {
	for ; n.indexed < len(effects); n.indexed++ {
		var stored intent
		if json.Unmarshal(effects[n.indexed].intent, &stored) == nil && stored.Name != "" {
			n.numbers[stored.Name] = n.indexed + 1
		}
	}
	return n.numbers[name]
}

// named is one call of Once.
type named struct {
	recovery
	task   *Task
	name   string
	number int
}

// enter waits until no other call has this name.
func (n *named) enter(ctx context.Context) error {
	if n.task.partial {
		return fmt.Errorf("task %s was acquired with Claim.Last, so its effects cannot be found by name: leave Last at zero", n.task.id)
	}
	// JSON would change a name that is not UTF-8, and the effect would not be found again.
	if n.name == "" || len(n.name) > maxNameBytes || !utf8.ValidString(n.name) {
		return fmt.Errorf("%.100q cannot name an effect: use 1 to %d bytes of UTF-8", n.name, maxNameBytes)
	}
	for ctx.Err() == nil {
		other := n.claim()
		if other == nil {
			return nil
		}
		select {
		case <-other:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// claim takes the name, or returns what closes when the call that has it leaves.
func (n *named) claim() <-chan struct{} {
	t := n.task
	t.mu.Lock()
	defer t.mu.Unlock()
	other := t.names.running[n.name]
	if other == nil {
		t.names.running[n.name] = make(chan struct{})
	}
	return other
}

func (n *named) leave() {
	t := n.task
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.names.running[n.name])
	delete(t.names.running, n.name)
}

// intend finds the effect, and records it first if it is new.
func (n *named) intend() (effect, error) {
	t := n.task
	t.mu.Lock()
	defer t.mu.Unlock()
	n.number = t.names.find(t.effects, n.name)
	if n.number == 0 {
		n.number = len(t.effects) + 1
		data, _ := json.Marshal(intent{n.name}) // a string always encodes
		if err := t.append(Entry{Kind: Intended, Effect: n.number, Data: data}); err != nil {
			return effect{}, err
		}
	}
	return t.effects[n.number-1], nil
}

func (n *named) step(kind Kind, data json.RawMessage) error {
	return n.task.Append(Entry{Kind: kind, Effect: n.number, Data: data})
}
