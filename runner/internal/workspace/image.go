package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// image is what a leg's sandboxes start from: the config's image or Dockerfile, with its toolchains.
type image struct {
	// name is empty until it has been made.
	name   string
	built  container.Built
	joined *container.Snapshot
}

// make does its work once. source has the trusted base as its HEAD.
func (i *image) make(ctx context.Context, settings config.Config, source string, progress func(string)) (err error) {
	if i.name != "" {
		return nil
	}
	i.remove() // what an earlier try has left
	spec := container.Spec{Image: settings.Image, Source: source, Progress: progress}
	if file := settings.Dockerfile(); file != "" {
		limit := time.Duration(settings.WithDefaults().Budget.Minutes * float64(time.Minute))
		bounded, cancel := context.WithTimeoutCause(ctx, limit, errors.New("it ran out of time (budget.minutes)"))
		defer cancel()
		i.built, err = container.Build(bounded, spec, file)
		spec.Image = i.built.Name
	}
	if err == nil && len(settings.Toolchains) > 0 {
		i.joined, err = joinToolchains(ctx, spec, settings)
	}
	switch {
	case err != nil:
		return err
	case i.joined != nil:
		i.name = i.joined.Image()
	default:
		i.name = spec.Image
	}
	return nil
}

func joinToolchains(ctx context.Context, spec container.Spec, settings config.Config) (*container.Snapshot, error) {
	conn, err := container.StartJoining(ctx, spec, settings.Toolchains)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	client, err := worker.NewClient(conn)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for _, name := range settings.Toolchains {
		spec.Progress("Toolchain: " + name)
		if err := conn.Stage(ctx, name); err != nil {
			return nil, fmt.Errorf("cannot copy the toolchain %s: %w", name, err)
		}
		kept, err := client.Join(ctx)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), fault.WithFix(fmt.Errorf("the toolchain %s cannot run in %s: %w", name, settings.Image, err),
				"use official images of one Debian release for both, such as tags that end in -bookworm, or install it in `setup`"))
		}
		if len(kept) > 0 {
			spec.Progress(fmt.Sprintf("The sandbox has %s already, so that of %s is not used.", strings.Join(kept, ", "), name))
		}
	}
	return conn.Snapshot(ctx)
}

func (i *image) remove() {
	if i.joined != nil {
		i.joined.Remove()
	}
	i.built.Remove()
	*i = image{}
}
