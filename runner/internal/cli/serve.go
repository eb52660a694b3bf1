package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/service"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

const (
	serveKeyVariable = "SUREHAND_SERVE_KEY"
	minServeKeyBytes = 16
	maxServeKeyBytes = 1024
	maxJobs          = 64
)

type serviceFlags struct {
	Root []string `required:"" sep:"none" placeholder:"DIR" help:"Work only on repositories in or under this folder. May be repeated."`
	Jobs int      `default:"4" help:"How many tasks may run at once."`
}

// open also keeps this process's keys from the agents that it starts.
func (f serviceFlags) open(roots service.Roots, secrets ...string) (*service.Service, error) {
	if f.Jobs < 1 || f.Jobs > maxJobs {
		return nil, fault.Usage(fmt.Errorf("--jobs must be from 1 to %d", maxJobs))
	}
	dir, err := local.Home()
	if err != nil {
		return nil, fault.Usage(err)
	}
	// A reader of our output that goes away must not kill the legs before they have recorded their end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return service.New(dir, roots, secrets, f.Jobs, os.Stderr), process.Conceal()
}

// untilSignal ends at the first signal, and lets a second one kill the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

type mcpCommand struct{ serviceFlags }

func (c *mcpCommand) Run(ctx context.Context) error {
	roots, err := service.NewRoots(c.Root)
	if err != nil {
		return fault.Usage(err)
	}
	server, err := c.open(roots)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return server.ServeStdio(ctx)
}

type serveCommand struct {
	serviceFlags
	Listen  string `default:"127.0.0.1:7433" placeholder:"ADDR" help:"Where to listen. The default is 127.0.0.1:7433."`
	KeyFile string `placeholder:"FILE" help:"Holds the bearer key. By default it is SUREHAND_SERVE_KEY, or else is made and shown once."`
}

func (c *serveCommand) Run(ctx context.Context, stdout io.Writer) error {
	roots, err := service.NewRoots(c.Root)
	if err != nil {
		return fault.Usage(err)
	}
	key, made, err := c.key(roots)
	if err != nil {
		return fault.Usage(err)
	}
	server, err := c.open(roots, key)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	address := strings.TrimSpace(c.Listen)
	if address == "" || strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address // other machines are let in only by name
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fault.Usage(fmt.Errorf("%w: give --listen a free HOST:PORT, such as 127.0.0.1:7434", err))
	}
	if made {
		fmt.Fprintf(stdout, "%s=%s\n", serveKeyVariable, key) // not on standard error, which is the log
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		fmt.Fprintln(os.Stderr, "Other machines can reach this address, and nothing is encrypted: put a proxy with TLS in front.")
	}
	fmt.Fprintf(os.Stderr, "Listening on http://%s\n", listener.Addr())
	return server.Serve(ctx, listener, key)
}

// key's errors never quote it.
func (c *serveCommand) key(roots service.Roots) (key string, made bool, err error) {
	source, key := serveKeyVariable, strings.TrimSpace(os.Getenv(serveKeyVariable))
	if err := os.Unsetenv(serveKeyVariable); err != nil {
		return "", false, err
	}
	if c.KeyFile == "" && key == "" {
		return rand.Text(), true, nil
	}
	if c.KeyFile != "" {
		source, err = filepath.Abs(c.KeyFile)
		if err != nil || roots.Contain(source) {
			return "", false, errors.New("the key file is under a root, where agents work: move it elsewhere")
		}
		content, _, err := files.Head(source, 4*maxServeKeyBytes)
		if err != nil {
			return "", false, fmt.Errorf("the key file cannot be read: %w; make one with `openssl rand -hex 32`", err)
		}
		key = files.Text(content)
	}
	if len(key) < minServeKeyBytes || len(key) > maxServeKeyBytes || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", false, fmt.Errorf("the key in %s must be %d to %d ASCII characters with no spaces: make one with `openssl rand -hex 32`",
			source, minServeKeyBytes, maxServeKeyBytes)
	}
	return key, false, nil
}

type schemaCommand struct {
	Name string `arg:"" help:"request or result."`
}

func (c *schemaCommand) Run(stdout io.Writer) error {
	schema, err := service.Schema(c.Name)
	if err != nil {
		return fault.Usage(err)
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(schema)
}
