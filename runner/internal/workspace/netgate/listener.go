package netgate

import (
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// listener bounds the gate's connections and ties each to the current phase.
type listener struct {
	net.Listener
	gate *Gate
}

func (l listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.gate.slots <- struct{}{}:
			c := &clientConn{Conn: conn, phase: l.gate.currentPhase(), slots: l.gate.slots}
			if c.phase.adopt(c) {
				return c, nil
			}
		default:
			_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
			fmt.Fprintf(conn, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n"+
				"surehand: the sandbox may have at most %d connections open\n", maxConnections)
			conn.Close()
		}
	}
}

// clientConn makes Close final and prompt. A yamux stream's own Close ends only the writing half, and waits on a peer
// that may have stopped reading.
type clientConn struct {
	net.Conn
	phase *phase
	slots chan struct{}

	mu     sync.Mutex
	closed atomic.Bool
}

func (c *clientConn) Read(p []byte) (int, error) {
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Conn.Read(p)
	// The HTTP server ends a read by a deadline after each request. TLS would take yamux's error for a lasting one.
	if os.IsTimeout(err) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func (c *clientConn) SetDeadline(t time.Time) error {
	return c.whileOpen(func() error { return c.Conn.SetDeadline(t) })
}

func (c *clientConn) SetReadDeadline(t time.Time) error {
	return c.whileOpen(func() error { return c.Conn.SetReadDeadline(t) })
}

func (c *clientConn) Close() error {
	return c.whileOpen(func() error {
		c.closed.Store(true)
		c.phase.forget(c)
		err := c.Conn.SetDeadline(time.Unix(1, 0))
		go func() {
			c.Conn.Close()
			<-c.slots
		}()
		return err
	})
}

func (c *clientConn) whileOpen(do func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed.Load() {
		return net.ErrClosed
	}
	return do()
}
