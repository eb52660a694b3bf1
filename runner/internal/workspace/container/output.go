package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"
)

// Output runs a bash script in the container, beside the worker, and copies what it prints to stdout, however long.
// If the script fails, the error is the end of its stderr, which is untrusted text.
func (c *Container) Output(ctx context.Context, script string, stdout io.Writer) error {
	created, err := c.engine.ExecCreate(ctx, c.id, client.ExecCreateOptions{Cmd: []string{"bash", "-c", script}, AttachStdout: true, AttachStderr: true})
	if err != nil {
		return fmt.Errorf("cannot start bash in the sandbox: %w", err)
	}
	attached, err := c.engine.ExecAttach(ctx, created.ID, client.ExecAttachOptions{})
	if err != nil {
		return fmt.Errorf("cannot attach to bash in the sandbox: %w", err)
	}
	defer attached.Close()
	defer context.AfterFunc(ctx, attached.Close)()
	var stderr tail
	if _, err := stdcopy.StdCopy(stdout, &stderr, attached.Reader); err != nil {
		return err
	}
	ran, err := c.engine.ExecInspect(ctx, created.ID, client.ExecInspectOptions{})
	if err == nil && ran.ExitCode != 0 {
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s (exit code %d)", strings.TrimSpace(stderr.String()), ran.ExitCode)))
	}
	return err
}
