//go:build ci && containers

package action_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"time"

	"github.com/moby/moby/client"
)

// engineForAct is the address of the engine, behind a proxy that holds back each wait until its container has stopped.
// Podman 4.3 spins while it waits, and would take a whole core for as long as a job runs.
func (p *actProject) engineForAct() string {
	engine := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "engine"})
	engine.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return p.engine.Dialer()(ctx) }}
	routes := http.NewServeMux()
	routes.Handle("/", engine)
	routes.HandleFunc("POST /{version}/containers/{id}/wait", func(w http.ResponseWriter, r *http.Request) {
		for {
			found, err := p.engine.ContainerInspect(r.Context(), r.PathValue("id"), client.ContainerInspectOptions{})
			if err != nil || !found.Container.State.Running {
				break
			}
			time.Sleep(200 * time.Millisecond)
		}
		engine.ServeHTTP(w, r)
	})
	socket := filepath.Join(p.t.TempDir(), "engine")
	listener, err := net.Listen("unix", socket)
	actMust(p.t, err)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends with the test
	p.t.Cleanup(func() { server.Close() })
	return "unix://" + socket
}
