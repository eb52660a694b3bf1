package container

import (
	"context"
	"errors"

	"github.com/surehand-dev/surehand/runner/fault"
)

// Ready says why a sandbox could not start on this machine, short of pulling an image. It creates nothing.
func Ready(ctx context.Context) error {
	engine, err := connect(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	own, err := ownExecutable()
	switch {
	case err != nil:
		return err
	case own.os != "linux":
		return fault.WithFix(errors.New("the engine answers, but only a Linux build of surehand can start in a container"), "use --image host")
	case own.loader != "":
		return fault.WithFix(errors.New("the engine answers, but this surehand binary is dynamically linked"), "build it with CGO_ENABLED=0")
	}
	return nil
}
