package worker

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/surehand-dev/surehand/runner/internal/workspace/furnish"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/service"
)

const callServe call[service.Program, none] = "/serve"

// Service is where commands reach one. Its ports are as in the config.
type Service struct {
	Name          string `json:"name"`
	Port          int    `json:"port"`
	ContainerPort int    `json:"container_port"`
}

// Serve is the only call to the worker in a service's container. It returns once the service is ready.
func (c *Client) Serve(ctx context.Context, program service.Program) error {
	_, err := callServe.invoke(ctx, c, program, program.Patience+callTime, maxToolReply)
	return err
}

// Ended is closed once the worker is gone.
func (c *Client) Ended() <-chan struct{} { return c.tunnel.CloseChan() }

func serve(ctx context.Context, program service.Program) (none, error) {
	return none{}, program.Serve(ctx)
}

// expect gives the services their names and ports in the sandbox.
func expect(services []Service) (err error) {
	for _, address := range services {
		err = errors.Join(err, furnish.NameLoopback(address.Name), forward(address))
	}
	return err
}

func forward(s Service) error {
	if s.Port == 0 || s.ContainerPort == 0 || s.Port == s.ContainerPort {
		return nil
	}
	listener, err := net.Listen("tcp", fmt.Sprint(":", s.Port)) // the sandbox has only loopback
	if err != nil {
		return fmt.Errorf("cannot open the port of the service %s: %w", s.Name, err)
	}
	go acceptAll(listener, func(client net.Conn) {
		if server, err := service.Dial(s.ContainerPort); err == nil {
			netgate.Splice(client, client, server)
		}
	})
	return nil
}

// An admission says who may use the worker's ways out.
type admission func(local, peer net.Addr) bool

// admissionIn keeps services out, though they share the loopback.
func admissionIn(inside *Container) admission {
	if inside != nil && len(inside.Services) > 0 {
		return service.FromSandbox
	}
	return func(_, _ net.Addr) bool { return true }
}

func (admits admission) acceptAll(listener net.Listener, serve func(net.Conn)) {
	acceptAll(listener, func(conn net.Conn) {
		if admits(conn.LocalAddr(), conn.RemoteAddr()) {
			serve(conn)
		}
	})
}
