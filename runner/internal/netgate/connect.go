package netgate

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// A refusal is the policy's no, as opposed to a failure of the network.
type refusal string

func (r refusal) Error() string { return string(r) }

// connect applies the policy to t, and dials only an address that it has checked.
func (g *Gate) connect(ctx context.Context, p *phase, t target) (net.Conn, error) {
	if !p.open && !p.lists(t) {
		return nil, g.refuse(t, t, "is not on the sandbox's list of hosts")
	}
	// A lookup already sends bytes out, so the hold comes first where the name calls for it.
	effect := p.effect.match(t)
	if effect {
		if err := p.await(ctx, t); err != nil {
			return nil, err
		}
	}
	addrs, err := g.permittedAddrs(ctx, p, t)
	if err != nil {
		return nil, err
	}
	if !effect && slices.ContainsFunc(addrs, func(a netip.Addr) bool { return p.effect.match(t.at(a)) }) {
		effect = true
		if err := p.await(ctx, t); err != nil {
			return nil, err
		}
	}
	conn, err := g.dialFirst(ctx, addrs, t.port)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", t, err)
	}
	opensPrivate := t.host == "localhost" || t.addr.IsValid() && !isPublic(t.addr)
	if p.open && !effect && !opensPrivate && !g.noteUsed(t) && !p.lists(t) {
		conn.Close()
		return nil, g.refuse(t, t, fmt.Sprintf("is past the limit of %d hosts for setup", maxUsedHosts))
	}
	return conn, nil
}

// refuse records that t was turned away because missing is not listed.
func (g *Gate) refuse(t, missing target, why string) error {
	g.noteRefused(t, missing.allowLine())
	return refusal(fmt.Sprintf("%s %s; this config line allows it: %s", t, why, missing.allowLine()))
}

func (p *phase) await(ctx context.Context, t target) error {
	// Hold's error is the supervisor's, and may say more than the sandbox should know.
	if p.hold == nil || p.hold(ctx, t.String()) != nil {
		return refusal(t.String() + " is listed in network.effect, and this connection was not cleared")
	}
	return ctx.Err()
}

func (g *Gate) permittedAddrs(ctx context.Context, p *phase, t target) ([]netip.Addr, error) {
	addrs := []netip.Addr{t.addr}
	if !t.addr.IsValid() {
		var err error
		if addrs, err = g.resolve(ctx, "ip", t.host); err != nil || len(addrs) == 0 {
			return nil, fmt.Errorf("cannot find the address of %s", t.host)
		}
	}
	var permitted []netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		if isPublic(addr) || p.lists(t.at(addr)) || addr.IsLoopback() && t.host == "localhost" && p.lists(t) {
			permitted = append(permitted, addr)
		}
	}
	if len(permitted) == 0 {
		return nil, g.refuse(t, t.at(addrs[0].Unmap().WithZone("")), "has no public address")
	}
	return permitted, nil
}

func (g *Gate) dialFirst(ctx context.Context, addrs []netip.Addr, port uint16) (conn net.Conn, err error) {
	for _, addr := range addrs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if conn, err = g.dial(ctx, "tcp", netip.AddrPortFrom(addr, port).String()); err == nil {
			break
		}
	}
	return conn, err
}
