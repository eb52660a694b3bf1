package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"
)

// Streams are those of a worker. Write goes to its stdin, and Read comes from its stdout.
type Streams struct {
	stream net.Conn
	stdout *io.PipeReader
	stderr tail
}

// follow parts what the engine sends on stream, by way of in. ended runs before Read reports the end.
func (s *Streams) follow(stream net.Conn, in io.Reader, ended func()) {
	reader, stdout := io.Pipe()
	s.stream, s.stdout = stream, reader
	go func() {
		_, err := stdcopy.StdCopy(stdout, &s.stderr, in)
		ended()
		stdout.CloseWithError(err)
	}()
}

func (s *Streams) Read(p []byte) (int, error) { return s.stdout.Read(p) }

func (s *Streams) Write(p []byte) (int, error) { return s.stream.Write(p) }

// Stderr returns the last 8 KB of the worker's stderr, which is untrusted text. It is complete once Read has ended.
func (s *Streams) Stderr() string { return s.stderr.String() }

// Close hangs up, at which the worker stops its command.
func (s *Streams) Close() error {
	s.stream.Close()
	return s.stdout.Close()
}

func (c *Container) exec(ctx context.Context, what string, options client.ExecCreateOptions) (id string, _ client.HijackedResponse, err error) {
	options.AttachStdout, options.AttachStderr = true, true
	created, err := c.engine.ExecCreate(ctx, c.id, options)
	if err != nil {
		return "", client.HijackedResponse{}, fmt.Errorf("cannot start %s in the sandbox: %w", what, err)
	}
	attached, err := c.engine.ExecAttach(ctx, created.ID, client.ExecAttachOptions{})
	if err != nil {
		err = fmt.Errorf("cannot attach to %s in the sandbox: %w", what, err)
	}
	return created.ID, attached.HijackedResponse, err
}

// Beside starts a second worker, which ends with its input. It is no child of the first, which stops all of those after each command.
func (c *Container) Beside(ctx context.Context) (*Streams, error) {
	// No keys would mean the engine's own, which binary data can contain.
	const unlikelyKeys = "ctrl-^,ctrl-],ctrl-^,ctrl-\\,ctrl-_,ctrl-^,ctrl-],ctrl-_,ctrl-\\,ctrl-^"
	_, attached, err := c.exec(ctx, "a second process", client.ExecCreateOptions{Cmd: []string{WorkerPath, "worker"}, WorkingDir: "/",
		AttachStdin: true, DetachKeys: unlikelyKeys})
	if err != nil {
		return nil, err
	}
	second := &Streams{}
	second.follow(attached.Conn, attached.Reader, func() {})
	return second, nil
}

// Output runs a bash script in the container, beside the worker, and copies what it prints to stdout, however long.
// If the script fails, the error is the end of its stderr, which is untrusted text.
func (c *Container) Output(ctx context.Context, script string, stdout io.Writer) error {
	id, attached, err := c.exec(ctx, "bash", client.ExecCreateOptions{Cmd: []string{"bash", "-c", script}})
	if err != nil {
		return err
	}
	defer attached.Close()
	defer context.AfterFunc(ctx, attached.Close)()
	var stderr tail
	if _, err := stdcopy.StdCopy(stdout, &stderr, attached.Reader); err != nil {
		return err
	}
	ran, err := c.engine.ExecInspect(ctx, id, client.ExecInspectOptions{})
	if err == nil && ran.ExitCode != 0 {
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s (exit code %d)", strings.TrimSpace(stderr.String()), ran.ExitCode)))
	}
	return err
}
