package workspace

import (
	"context"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

// export makes dest a repository of the base, with all that the config asks for.
func (c *common) export(ctx context.Context, from *Sandbox, dest string) error {
	notes, err := from.Export(ctx, snapshot.Copy{Dir: dest, History: c.Config.History == config.FullHistory,
		Submodules: config.IsOn(c.Config.Submodules), LFS: config.IsOn(c.Config.LFS), Excludes: c.Config.Image == config.Local})
	if c.Lacks != nil && !c.Disposable { // the job that fetched the checkout has said so, with another fix
		for _, note := range notes {
			c.Lacks(note)
		}
	}
	return err
}
