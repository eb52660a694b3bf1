package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

const maxResultBytes = 16 << 20

// ErrNotRun, wrapped in the error of a function given to Once, says that this call certainly had no effect.
var ErrNotRun = errors.New("the effect did not happen")

// UnknownError means that an effect was started and nothing can tell whether it happened. Task.Resolve answers it.
type UnknownError struct {
	Name, EffectID string
	// Err is the probe's error, if there was a probe.
	Err error
}

func (e *UnknownError) Error() string {
	text := fmt.Sprintf("%q (effect %s) may or may not have happened: find out, and resolve it as landed or retry", e.Name, e.EffectID)
	if e.Err != nil {
		text += "; the probe failed: " + e.Err.Error()
	}
	return text
}

func (e *UnknownError) Unwrap() error { return e.Err }

// Option tells Once what is safe when an earlier call was cut short.
type Option func(*recovery)

type recovery struct {
	idempotent bool
	probe      func(context.Context, string) (result json.RawMessage, landed bool, err error)
}

// Idempotent says that running the function again with the same effect id makes no second effect.
func Idempotent() Option { return func(r *recovery) { r.idempotent = true } }

// Probe gives a way to look whether the effect happened, and what its result was. It goes before Idempotent.
// It must return an error when it cannot tell, as while the effect is still under way.
func Probe[T any](probe func(ctx context.Context, effectID string) (result T, landed bool, err error)) Option {
	return func(r *recovery) {
		r.probe = func(ctx context.Context, effectID string) (json.RawMessage, bool, error) {
			result, landed, err := probe(ctx, effectID)
			if err != nil || !landed {
				return nil, false, err
			}
			data, err := encodeResult(result)
			return data, true, err
		}
	}
}

// Once runs do unless the task has run an effect of this name, and returns the result as stored in JSON, of up to
// 16 MiB. The effect id is the same on every try. Calls with one name wait for each other.
//
// After a crash or a panic in do, the next call probes or runs do again if an option allows that, and otherwise
// returns an *UnknownError. An error from do is returned as it is and counts the same, since a timeout does not say
// what the other side did. If the error wraps ErrNotRun, the next call simply runs do.
func Once[T any](ctx context.Context, task *Task, name string, do func(ctx context.Context, effectID string) (T, error), options ...Option) (T, error) {
	var result T
	n := named{task: task, name: name}
	for _, option := range options {
		option(&n.recovery)
	}
	data, err := n.once(ctx, func(effectID string) (json.RawMessage, error) {
		result, err := do(ctx, effectID)
		if err != nil {
			return nil, err
		}
		return encodeResult(result)
	})
	if err != nil || data == nil {
		return result, err
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, fmt.Errorf("%q has happened, but its stored result is no %T; use the type that stored it: %w", name, result, err)
	}
	return result, nil
}

func encodeResult[T any](result T) (json.RawMessage, error) {
	data, err := json.Marshal(result)
	if err == nil && len(data) > maxResultBytes {
		err = errors.New("it is too large")
	}
	if err != nil {
		return nil, fmt.Errorf("the effect has happened, but its result cannot be stored; return up to %d MiB that encode as JSON: %w", maxResultBytes>>20, err)
	}
	return data, nil
}

// notRun marks a Started effect of which no try so far has had an effect.
const notRun = `{"not_run":true}`

func (n *named) once(ctx context.Context, do func(effectID string) (json.RawMessage, error)) (json.RawMessage, error) {
	if err := n.enter(ctx); err != nil {
		return nil, err
	}
	defer n.leave()
	current, err := n.intend()
	if err != nil {
		return nil, err
	}
	id := EffectID(n.task.id, n.number)
	// Unknown waits for a person, whatever the options say.
	inDoubt := current.state == Started && string(current.latest) != notRun
	switch {
	case current.state == Done:
		return current.latest, nil
	case current.state == Landed:
		return nil, n.step(Done, nil)
	case current.state == Unknown, inDoubt && n.probe == nil && !n.idempotent:
		return nil, &UnknownError{Name: n.name, EffectID: id}
	case inDoubt && n.probe != nil:
		result, landed, err := n.probe(ctx, id)
		if err != nil {
			return nil, &UnknownError{Name: n.name, EffectID: id, Err: err}
		}
		if landed {
			return result, n.step(Done, result)
		}
	}
	if err := n.step(Started, nil); err != nil {
		return nil, err
	}
	result, err := do(id)
	switch {
	case err == nil:
		return result, n.step(Done, result)
	case errors.Is(err, ErrNotRun) && !inDoubt: // it says nothing of an earlier try
		return nil, errors.Join(err, n.step(Started, json.RawMessage(notRun)))
	}
	return nil, err
}

// Resolve answers an *UnknownError with Landed or Retry. After Landed, Once returns the zero value and does not
// run its function. After Retry, it runs it with the same effect id.
func (t *Task) Resolve(name string, answer Kind) error {
	if answer != Landed && answer != Retry {
		return fmt.Errorf("%q is no answer: give Landed or Retry", answer)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	number := t.names.find(t.effects, name)
	if number == 0 {
		return fmt.Errorf("task %s has no effect named %.100q", t.id, name)
	}
	current, answered := t.effects[number-1], Entry{Kind: answer, Effect: number}
	switch {
	case t.names.running[name] != nil:
		return fmt.Errorf("%q is running: wait for its result", name)
	case current.state == Unknown:
		return t.append(answered)
	case current.state == Started && string(current.latest) != notRun:
		return t.append(Entry{Kind: Unknown, Effect: number}, answered)
	}
	return fmt.Errorf("%q is not in doubt, so there is nothing to resolve", name)
}
