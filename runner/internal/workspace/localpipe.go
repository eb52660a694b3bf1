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

func (p *localPipe) start(copies string) error {
	if err := os.MkdirAll(copies, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(files.Resolve(copies), "sandbox")
	if err != nil {
		return err
	}
	p.layers = namespaces.Layers(dir)
	p.sandbox, err = namespaces.Start(p.view, p.layers, &p.stderr)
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
	if !p.kept {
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
