package netgate

import (
	"context"
	"net"
	"sync"
)

// A phase is the life of one policy. A connection belongs to the phase that accepted it, and ends with it.
type phase struct {
	open         bool
	read, effect rules
	hold         func(ctx context.Context, host string) error

	ctx    context.Context // carries the phase itself, under phaseKey
	cancel context.CancelFunc

	mu    sync.Mutex
	conns map[net.Conn]bool
}

type phaseKey struct{}

func newPhase(policy Policy) *phase {
	p := &phase{
		open:   policy.Open,
		read:   parseRules(policy.Read),
		effect: parseRules(policy.Effect),
		hold:   policy.Hold,
		conns:  map[net.Conn]bool{},
	}
	p.ctx, p.cancel = context.WithCancel(context.WithValue(context.Background(), phaseKey{}, p))
	return p
}

func (p *phase) lists(t target) bool { return p.read.match(t) || p.effect.match(t) }

// adopt ties c to the phase. If the phase is over, it closes c and returns false.
func (p *phase) adopt(c net.Conn) bool {
	p.mu.Lock()
	live := p.ctx.Err() == nil
	if live {
		p.conns[c] = true
	}
	p.mu.Unlock()
	if !live {
		c.Close()
	}
	return live
}

func (p *phase) forget(c net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, c)
}

// end returns once no further byte can pass.
func (p *phase) end() {
	p.mu.Lock()
	p.cancel()
	conns := p.conns
	p.conns = nil
	p.mu.Unlock()
	for c := range conns {
		c.Close()
	}
}
