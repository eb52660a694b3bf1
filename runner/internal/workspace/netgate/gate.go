// Package netgate is the sandbox's only way out: an HTTP(S) proxy that allows, holds or refuses each connection by its
// destination. Its client is hostile.
package netgate

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	maxHeaderBytes  = 64 << 10
	maxConnections  = 512
	maxUsedHosts    = 256
	maxRefusedHosts = 50

	headerTimeout = 30 * time.Second
	idleTimeout   = 90 * time.Second
	dialTimeout   = 10 * time.Second
)

// Policy says where the sandbox may connect. An entry is a host (any port), host:port, *.host, an IP address or a CIDR
// range; any other matches nothing. An address that is not public must be listed itself, besides any
// name that leads to it.
type Policy struct {
	// Open allows any public host. It is for setup on the trusted base.
	Open bool
	// Read hosts are allowed, and Effect hosts are held. Effect wins over Read and Open.
	Read, Effect []string
	// Hold is called, possibly concurrently, before each tunnel or plain request to an Effect host. An error or a nil
	// Hold refuses it. ctx ends when the client leaves or the policy is replaced.
	Hold func(ctx context.Context, host string) error
}

// Gate is the proxy. It is safe for concurrent use.
type Gate struct {
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// upstream names the machine's own proxy for an address, if it has one.
	upstream func(*url.URL) (*url.URL, error)
	slots    chan struct{}

	mu      sync.Mutex
	phase   *phase
	closed  bool
	used    map[string]bool
	refused []result.RefusedHost
}

// New returns a gate that refuses everything until a policy is set.
func New() *Gate {
	return &Gate{
		resolve:  net.DefaultResolver.LookupNetIP,
		dial:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
		upstream: httpproxy.FromEnvironment().ProxyFunc(),
		slots:    make(chan struct{}, maxConnections),
		phase:    newPhase(Policy{}),
		used:     map[string]bool{},
	}
}

// Serve answers proxy requests from l until l is closed. One gate can serve several listeners.
func (g *Gate) Serve(l net.Listener) {
	server := &http.Server{
		Handler:                      http.HandlerFunc(g.handle),
		MaxHeaderBytes:               maxHeaderBytes,
		ReadHeaderTimeout:            headerTimeout,
		IdleTimeout:                  idleTimeout,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     silentLog(),
		ConnContext:                  func(_ context.Context, c net.Conn) context.Context { return c.(*clientConn).phase.ctx },
	}
	_ = server.Serve(listener{l, g}) // the error says only that l has ended
}

// silentLog keeps the client's words out of the supervisor's log.
func silentLog() *log.Logger { return log.New(io.Discard, "", 0) }

// SetPolicy replaces the policy and closes every open connection, so that none outlives its phase or command.
func (g *Gate) SetPolicy(p Policy) {
	g.mu.Lock()
	old := g.phase
	if !g.closed {
		g.phase = newPhase(p)
	}
	g.mu.Unlock()
	old.end()
}

// Close closes every connection, present and future. The listeners remain their owner's to close.
func (g *Gate) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.SetPolicy(Policy{})
}

// Used returns the hosts reached under Policy.Open, sorted, as Read entries. It leaves out Effect hosts and entries
// that would open a private address.
func (g *Gate) Used() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(maps.Keys(g.used))
}

// Refused returns the first 50 hosts that were turned away for want of a config line, in the order of their refusal.
func (g *Gate) Refused() []result.RefusedHost {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.refused)
}

func (g *Gate) currentPhase() *phase {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.phase
}

// noteUsed reports whether there was room to remember t.
func (g *Gate) noteUsed(t hosts.Target) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.used) < maxUsedHosts {
		g.used[t.String()] = true
	}
	return g.used[t.String()]
}

// refuse records that t was turned away because missing is not listed.
func (g *Gate) refuse(t, missing hosts.Target, why string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	host, allow := t.String(), allowLine(missing)
	if i := slices.IndexFunc(g.refused, func(r result.RefusedHost) bool { return r.Host == host }); i >= 0 {
		g.refused[i].Count++
		g.refused[i].Allow = allow
	} else if len(g.refused) < maxRefusedHosts {
		g.refused = append(g.refused, result.RefusedHost{Host: host, Count: 1, Allow: allow})
	}
	return refusal(fmt.Sprintf("%s %s; this config line allows it: %s", t, why, allow))
}

// ForgetUsed empties the list that Used returns.
func (g *Gate) ForgetUsed() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.used)
}
