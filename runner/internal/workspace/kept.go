package workspace

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/inputs"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// Snapshot is a sandbox as setup left it on the base, before the agent's first step.
type Snapshot struct {
	Inputs inputs.Inputs
	// FillsServices means that setup spoke to a service. No snapshot has a service's data, so each copy needs setup again.
	FillsServices bool

	ready  origin
	launch func(context.Context, origin) (*Sandbox, error)
}

// origin is what a container starts from. Its zero value stands for the image and the source.
type origin struct {
	files   *container.Snapshot
	base    string
	resumed *worker.Resumed
	user    int
	ready   bool
}

func (c *containers) Keep(ctx context.Context, sealed worker.Sealed) error {
	files, err := c.agent.commit(ctx)
	if err != nil {
		return err
	}
	c.snapshot = &Snapshot{Inputs: sealed.Inputs, FillsServices: sealed.UsedServer && len(c.Config.Services) > 0, launch: c.launch,
		ready: origin{files: files, base: sealed.Base, resumed: &sealed.Resumed, user: c.agent.inside.User, ready: true}}
	return nil
}

// Open is Fresh for a copy that needs so much of setup again. Unless it needs nothing, the copy is root, without setup's variables.
func (s *Snapshot) Open(ctx context.Context, need inputs.Need) (*Sandbox, error) {
	switch need {
	case inputs.Nothing:
		return s.launch(ctx, s.ready)
	case inputs.OnTop:
		resumed := *s.ready.resumed
		resumed.Exports = nil
		return s.launch(ctx, origin{files: s.ready.files, base: s.ready.base, resumed: &resumed})
	}
	return s.launch(ctx, origin{})
}

func (s *Snapshot) remove() { s.ready.files.Remove() }
