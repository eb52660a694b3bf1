package netgate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// A refusal is the policy's no, as opposed to a failure of the network.
type refusal string

func (r refusal) Error() string { return string(r) }

var errNoAddress = errors.New("cannot find the address")

func (g *Gate) admit(p *phase, t hosts.Target) error {
	if !p.open && !p.lists(t) {
		return g.refuse(t, t, "is not on the sandbox's list of hosts")
	}
	return nil
}

// connect applies the policy to t, and dials only an address that it has checked, or the machine's proxy. plain means
// a request without TLS.
func (g *Gate) connect(ctx context.Context, p *phase, t hosts.Target, plain bool) (link, error) {
	if err := g.admit(p, t); err != nil {
		return link{}, err
	}
	via, err := g.proxyFor(t, plain)
	if err != nil {
		return link{}, err
	}
	// A lookup already sends bytes out, so the hold comes first where the name calls for it.
	effect := p.effect.Match(t)
	if effect {
		if err := p.await(ctx, t); err != nil {
			return link{}, err
		}
	}
	addrs, partly, err := g.permittedAddrs(ctx, p, t)
	// Behind a proxy, often only the proxy can look up public names.
	if errors.Is(err, errNoAddress) && via != nil && (p.lists(t) || !looksPrivate(t.Host)) {
		err = nil
	}
	if err != nil {
		return link{}, err
	}
	if !effect && slices.ContainsFunc(addrs, func(a netip.Addr) bool { return p.effect.Match(t.At(a)) }) {
		effect = true
		if err := p.await(ctx, t); err != nil {
			return link{}, err
		}
	}
	var opened link
	switch {
	case via == nil || !t.Addr.IsValid() && len(addrs) > 0 && g.exempt(t.At(addrs[0]), plain):
		opened.Conn, err = g.dialFirst(ctx, addrs, t.Port)
	case partly: // given the name, the proxy might choose an address that was refused
		opened, err = g.dialThrough(ctx, via, t.At(addrs[0]), false)
	default:
		opened, err = g.dialThrough(ctx, via, t, plain)
	}
	if err != nil {
		return link{}, fmt.Errorf("cannot connect to %s: %w", t, err)
	}
	opensPrivate := t.Host == "localhost" || t.Addr.IsValid() && !hosts.IsPublic(t.Addr)
	if p.open && !effect && !opensPrivate && !g.noteUsed(t) && !p.lists(t) {
		opened.Close()
		return link{}, g.refuse(t, t, fmt.Sprintf("is past the limit of %d hosts for setup", maxUsedHosts))
	}
	return opened, nil
}

// allowLine is the config line that lists the target.
func allowLine(t hosts.Target) string {
	entry := t.String()
	// YAML would read brackets, colons and words such as "null" as something else.
	if strings.Contains(entry, ":") || t.Host != "localhost" && !strings.Contains(t.Host, ".") {
		entry = strconv.Quote(entry)
	}
	return "network: {read: [" + entry + "]}"
}

func (p *phase) await(ctx context.Context, t hosts.Target) error {
	// Hold's error is the supervisor's, and may say more than the sandbox should know.
	if p.hold == nil || p.hold(ctx, t.String()) != nil {
		return refusal(t.String() + " is listed in network.effect, and this connection was not cleared")
	}
	return ctx.Err()
}

// permittedAddrs also reports whether it has left some out.
func (g *Gate) permittedAddrs(ctx context.Context, p *phase, t hosts.Target) (permitted []netip.Addr, partly bool, err error) {
	addrs := []netip.Addr{t.Addr}
	if !t.Addr.IsValid() {
		addrs, err = g.resolve(ctx, "ip", t.Host)
		if err != nil || len(addrs) == 0 {
			return nil, false, fmt.Errorf("%w of %s", errNoAddress, t.Host)
		}
	}
	for _, addr := range addrs {
		addr = addr.Unmap()
		if hosts.IsPublic(addr) || p.lists(t.At(addr)) || addr.IsLoopback() && t.Host == "localhost" && p.lists(t) {
			permitted = append(permitted, addr)
		}
	}
	if len(permitted) == 0 {
		return nil, false, g.refuse(t, t.At(addrs[0].Unmap().WithZone("")), "has no public address")
	}
	return permitted, len(permitted) < len(addrs), nil
}

func (g *Gate) dialFirst(ctx context.Context, addrs []netip.Addr, port uint16) (conn net.Conn, err error) {
	for _, addr := range addrs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		conn, err = g.dial(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		if err == nil {
			break
		}
	}
	return conn, err
}
