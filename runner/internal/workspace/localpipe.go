package workspace

import (
	"net"
	"os"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/namespaces"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// localPipe leads to a local sandbox's first worker. Closing it ends the sandbox, and removes its layers unless they are kept.
type localPipe struct {
	net.Conn
	view    namespaces.View
	sandbox *namespaces.Sandbox
	layers  namespaces.Layers
	kept    bool
	stderr  process.Output
}

func startKeeper() (p *localPipe, err error) {
	p = &localPipe{}
	p.sandbox, err = namespaces.Start(&p.stderr)
	return p, err
}

// build raises the walls, with the layers in a new folder of copies, and starts the first worker.
func (p *localPipe) build(view namespaces.View, copies string) error {
	if err := os.MkdirAll(copies, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(files.Resolve(copies), "sandbox")
	if err != nil {
		return err
	}
	p.view, p.layers = view, namespaces.Layers(dir)
	if err := p.sandbox.Build(view, p.layers); err != nil {
		return err
	}
	p.Conn, err = p.sandbox.Worker()
	return err
}

// layerAt is where this machine has what commands write to one of the view's folders.
func (p *localPipe) layerAt(path string) string {
	return p.layers.Of(slices.IndexFunc(p.view.Layered, func(l namespaces.Layered) bool { return l.Path == path }))
}

func (p *localPipe) workspace() string { return p.layerAt(p.view.Workspace) }

func (p *localPipe) Close() error {
	if p.Conn != nil {
		p.Conn.Close()
	}
	err := p.sandbox.Close()
	if !p.kept && p.layers != "" {
		files.RemoveTree(string(p.layers))
	}
	return err
}

func (p *localPipe) Stderr() string { return p.stderr.String() }

type besidePipe struct {
	net.Conn
	stderr *process.Output
}

func (p besidePipe) Stderr() string { return p.stderr.String() }
