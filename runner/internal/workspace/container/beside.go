package container

import (
	"context"
	"fmt"
	"io"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"
)

// Exec is a second worker in a container. It is no child of the first, which stops all of those after each command.
type Exec struct {
	*io.PipeReader
	stream client.HijackedResponse
	stderr tail
}

// Beside starts one. It ends with its input.
func (c *Container) Beside(ctx context.Context) (*Exec, error) {
	// No keys would mean the engine's own, which binary data can contain.
	const unlikelyKeys = "ctrl-^,ctrl-],ctrl-^,ctrl-\\,ctrl-_,ctrl-^,ctrl-],ctrl-_,ctrl-\\,ctrl-^"
	created, err := c.engine.ExecCreate(ctx, c.id, client.ExecCreateOptions{Cmd: []string{WorkerPath, "worker"}, WorkingDir: "/",
		AttachStdin: true, AttachStdout: true, AttachStderr: true, DetachKeys: unlikelyKeys})
	if err != nil {
		return nil, fmt.Errorf("cannot start a second process in the sandbox: %w", err)
	}
	attached, err := c.engine.ExecAttach(ctx, created.ID, client.ExecAttachOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot attach to a second process in the sandbox: %w", err)
	}
	reader, stdout := io.Pipe()
	e := &Exec{PipeReader: reader, stream: attached.HijackedResponse}
	go func() {
		_, err := stdcopy.StdCopy(stdout, &e.stderr, e.stream.Reader)
		stdout.CloseWithError(err)
	}()
	return e, nil
}

func (e *Exec) Write(p []byte) (int, error) { return e.stream.Conn.Write(p) }

// Stderr is what the worker has printed there.
func (e *Exec) Stderr() string { return e.stderr.String() }

// Close hangs up, at which the worker stops its command.
func (e *Exec) Close() error {
	e.stream.Close()
	return e.PipeReader.Close()
}
