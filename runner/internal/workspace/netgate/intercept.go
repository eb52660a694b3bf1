package netgate

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/reads"
)

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 0x16

// intercept answers in a read host's place, so that the gate sees each request. Some clients tunnel plain HTTP too.
func (g *Gate) intercept(w http.ResponseWriter, r *http.Request, way route) {
	p, client := phaseOf(r), accept(w)
	if client == nil {
		return
	}
	first := make([]byte, 1)
	_ = client.SetReadDeadline(time.Now().Add(headerTimeout)) // on a closed connection, the read fails too
	if _, err := io.ReadFull(client, first); err != nil {
		client.Close()
		return
	}
	client = ReadAhead{client, io.MultiReader(bytes.NewReader(first), client)}
	scheme := "https"
	switch {
	case first[0] == tlsHandshake:
		client = tls.Server(client, g.standInFor(way.Target))
	case way.Port == sshPort || first[0] < 'A' || first[0] > 'Z':
		_ = g.refuseWrite(p, way.Target, reads.Write{What: "another protocol than HTTP"}) // its client could not read the reason
		client.Close()
		return
	default:
		scheme = "http"
	}
	server := newServer(func(w http.ResponseWriter, r *http.Request) {
		if named, err := hosts.ParseAuthority(r.Host, strconv.Itoa(int(way.Port))); err != nil || named != way.Target {
			fail(w, r, g.refuseOtherName(way.Target))
			return
		}
		g.read(w, r, way, scheme)
	})
	server.BaseContext = func(net.Listener) context.Context { return p.ctx }
	_ = server.Serve(&oneConnection{conn: client, addr: client.LocalAddr()}) // it returns at once, and goes on serving the connection
}

// sshPort has a protocol whose first word could pass for a method.
const sshPort = 22

func (g *Gate) standInFor(t hosts.Target) *tls.Config {
	return &tls.Config{
		NextProtos:             []string{"h2", "http/1.1"}, // cargo opens only two connections to a host
		SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if named, _ := hosts.ParseTarget(hello.ServerName, strconv.Itoa(int(t.Port))); hello.ServerName != "" && named != t {
				return nil, g.refuseOtherName(t)
			}
			return g.authority().certificateFor(t)
		},
	}
}

// oneConnection is a listener that ends after its first.
type oneConnection struct {
	conn net.Conn
	addr net.Addr
}

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	conn, l.conn = l.conn, nil
	if conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return l.addr }
