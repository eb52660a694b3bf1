package workspace

import (
	"context"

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

// keptFiles are a backend's own record of a sandbox's files.
type keptFiles interface{ Remove() }

// origin is what a sandbox starts from. Its zero value stands for the image and the source.
type origin struct {
	files   keptFiles
	base    string
	resumed *worker.Resumed
	user    int
	ready   bool
}

func (i *isolated) keep(sealed worker.Sealed, files keptFiles) {
	i.snapshot = &Snapshot{Inputs: sealed.Inputs, FillsServices: sealed.UsedServer && len(i.Config.Services) > 0, launch: i.launch,
		ready: origin{files: files, base: sealed.Base, resumed: &sealed.Resumed, user: i.agent.inside.User, ready: true}}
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
