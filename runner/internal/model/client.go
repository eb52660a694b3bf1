package model

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
	// patience bounds the sum of the pauses within one Complete.
	patience = 2 * time.Minute
	// A hurried request still waits out a limit per minute, which costs less than a cold cache.
	hurriedPatience = 70 * time.Second
	hurriedTries    = 3
	// stallLimit is long because a model that reasons can be silent for minutes.
	stallLimit = 5 * time.Minute
)

// client is a Model, and is safe for concurrent use.
type client struct {
	provider             *provider
	model, key, endpoint string
	keyVariable          string
	window               int

	stall time.Duration
	sleep func(context.Context, time.Duration) error

	mu sync.Mutex
	// refused holds the hashes of reasoning that the provider would not take back.
	refused map[[sha256.Size]byte]bool
}

func (c *client) Name() string { return c.provider.name + "/" + c.model }

func (c *client) Window() int { return c.window }

// Complete returns the context's error once that is done, and otherwise fails with an *Error.
func (c *client) Complete(ctx context.Context, request Request) (Reply, error) {
	var waited time.Duration
	backOff := firstPause
	tries := map[fault]int{}
	for {
		reply, err := c.attempt(ctx, request)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		failure := c.explain(err)
		failure.LimitedReply = request.MaxOutput > 0
		if failure.fault == staleReasoning && c.forget(request.Messages) {
			continue
		}
		tries[failure.fault]++
		pause := max(backOff+rand.N(backOff/8), failure.RetryAfter)
		if givesUp(request, failure, tries[failure.fault], waited+min(pause, time.Hour)) {
			return Reply{}, failure
		}
		if request.OnPause != nil {
			request.OnPause(failure, pause)
		}
		if err := c.sleep(ctx, pause); err != nil {
			return Reply{}, err
		}
		waited += pause
		backOff = min(2*backOff, longestPause)
	}
}

func givesUp(request Request, failure *Error, tries int, waits time.Duration) bool {
	if request.Hurried && (waits > hurriedPatience || failure.fault == stalled || failure.Kind != BadRequest && tries >= hurriedTries) {
		return true
	}
	return tries >= failure.fault.tries || waits > patience
}

func (c *client) attempt(ctx context.Context, request Request) (Reply, error) {
	body, err := c.encode(request)
	if err != nil {
		return Reply{}, rejected.with(err.Error())
	}
	if c.provider.cutsSilently && len(body)/4 > c.window { // four bytes to a token errs towards sending
		return Reply{}, wouldBeCut.with(fmt.Sprintf("its context is taken to be %d tokens", c.window))
	}
	reply, err := c.exchange(ctx, body, request.Raw)
	if err != nil {
		return Reply{}, err
	}
	size := len(reply.Message.Text)
	for _, call := range reply.Message.Calls {
		size += len(call.ID) + len(call.Name) + len(call.Arguments)
	}
	if origin := reply.Message.Origin; origin != nil {
		origin.Model, origin.Key = c.Name(), c.furtherKey()
		size += len(origin.Raw)
	}
	if size > maxMessageBytes {
		return Reply{}, oversized.with("a message may have 4 MiB")
	}
	reply.Message.Role = Assistant
	// A negative count would give budget back.
	for _, count := range []*int{&reply.Usage.Input, &reply.Usage.Output, &reply.Usage.CacheRead, &reply.Usage.CacheWrite} {
		*count = max(*count, 0)
	}
	return reply, nil
}

func (c *client) encode(request Request) ([]byte, error) {
	if request.Raw != nil {
		return request.Raw.encode(c.provider, c.model, request.MaxOutput)
	}
	request.Messages = c.history(request.Messages)
	return c.provider.wire.encode(c.provider, c.model, request)
}

func (c *client) furtherKey() string {
	if c.keyVariable == c.provider.keyVariable {
		return ""
	}
	return c.keyVariable
}

// replays reports whether origin goes back to this model and account.
func (c *client) replays(origin *Origin) bool {
	if origin == nil || origin.Model != c.Name() || origin.Key != c.furtherKey() {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.refused) == 0 || !c.refused[sha256.Sum256(origin.Raw)]
}

// forget stops replaying the reasoning in messages, and reports whether there was any. Reasoning is
// bound to an account and to all that came before it, and a resumed task may have changed either.
func (c *client) forget(messages []Message) (found bool) {
	for _, message := range messages {
		if !c.replays(message.Origin) {
			continue
		}
		found = true
		c.mu.Lock()
		c.refused[sha256.Sum256(message.Origin.Raw)] = true
		c.mu.Unlock()
	}
	return found
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
