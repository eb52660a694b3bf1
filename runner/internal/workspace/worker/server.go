package worker

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

const maxInstructionBytes = 32 << 10

type server struct {
	tunnel *yamux.Session
	dir    string
	repo   *snapshot.Repo
	env    *environment
	// defaults are the agent's variables, once Begin has shown that it works here.
	defaults process.Variables
	changes  *snapshot.Changes
}

// Serve answers calls until conn ends or the worker is dismissed. It then stops the command that is running,
// so that a dead supervisor leaves nothing behind.
func Serve(conn io.ReadWriteCloser) error {
	if err := errors.Join(process.AdoptOrphans(), process.Conceal()); err != nil {
		return err
	}
	// A command's careless `kill` or `pkill` must not end the worker. Ignoring would be inherited; catching is not.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	tunnel, err := yamux.Server(conn, tunnelConfig())
	if err != nil {
		return err
	}
	dismissed := make(chan os.Signal, 1)
	signal.Notify(dismissed, process.Dismissal)
	go func() {
		<-dismissed
		tunnel.Close()
	}()
	routes := (&server{tunnel: tunnel}).routes()
	// process.Run reaps every child, so calls take turns.
	var turn sync.Mutex
	calls, endCalls := context.WithCancel(context.Background())
	_ = (&http.Server{
		BaseContext: func(net.Listener) context.Context { return calls },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			turn.Lock()
			defer turn.Unlock()
			// A long reply that the supervisor has given up on would otherwise keep the turn for ever.
			defer context.AfterFunc(r.Context(), func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now()) })()
			routes.ServeHTTP(w, r)
		}),
	}).Serve(keptOpen{tunnel}) // ends with the tunnel
	endCalls()
	turn.Lock()
	return nil
}

// keptOpen spares the server from closing the tunnel, which waits for a supervisor that may be frozen.
type keptOpen struct{ net.Listener }

func (keptOpen) Close() error { return nil }

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	callOpen.handle(mux, s.open)
	callBegin.handle(mux, s.begin)
	callExec.handle(mux, s.exec)
	callFile.handle(mux, s.file)
	callChanges.handle(mux, s.measure)
	callMarked.handle(mux, s.marked)
	callExport.handle(mux, func(_ context.Context, dest string) (none, error) { return none{}, s.repo.Export(dest) })
	callRevert.handle(mux, func(context.Context, none) ([]string, error) { return s.repo.Revert() })
	handleDownload(mux, pathSet, func(w io.Writer) error { return s.changes.Set.Encode(w) })
	handleDownload(mux, pathPatch, func(w io.Writer) error { return s.repo.Patch(s.changes.Commit, w) })
	handleSet(mux, pathCheckout, func(set *changeset.Set) (string, error) { return s.repo.Checkout(set) })
	handleSet(mux, pathDeliver, func(set *changeset.Set) (string, error) { return "", s.repo.Delivery.Deliver(set) })
	s.storedRoutes(mux)
	s.protectRoutes(mux)
	s.setupRoutes(mux)
	s.deliveryRoutes(mux)
	sessionRoutes(mux)
	mux.HandleFunc(pathSave, s.save)
	mux.HandleFunc(pathRestore, s.restore)
	return mux
}

func (s *server) open(_ context.Context, opening Opening) (_ none, err error) {
	if opening.Mark != nil {
		if err := opening.Mark.Wear(); err != nil {
			return none{}, err
		}
	}
	if opening.Container != nil {
		if err := s.enter(opening); err != nil {
			return none{}, err
		}
	}
	proxyPort := 0
	if opening.Proxy {
		proxyPort, err = startProxy(s.tunnel)
		if err != nil {
			return none{}, err
		}
	}
	s.dir, s.env = opening.Place.Dir, newEnvironment(opening, proxyPort)
	if !opening.Beside {
		s.repo, err = snapshot.Open(opening.Place)
	} else if opening.Container != nil && opening.Container.User != 0 {
		err = s.become(opening.Container.User)
	}
	return none{}, err
}

func (s *server) begin(context.Context, none) (Beginning, error) {
	s.defaults = s.env.forAgent
	origin, err := s.repo.Begin()
	beginning := Beginning{Origin: origin}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		path := files.Resolve(filepath.Join(s.repo.Dir, name))
		content, whole, readErr := files.Head(path, maxInstructionBytes)
		// A link could otherwise send any file of this machine to the provider.
		if readErr != nil || !files.Inside(s.repo.Dir, path) {
			continue
		}
		beginning.InstructionsFile, beginning.Instructions = name, files.Text(content)
		if !whole {
			beginning.Instructions += "\n[the file goes on; read the rest if you need it]"
		}
		break
	}
	return beginning, err
}

func (s *server) exec(ctx context.Context, command process.Command) (process.Result, error) {
	command.Env = slices.Concat(s.env.pairs(s.defaults), command.Env)
	return process.Run(ctx, s.dir, command)
}

func (s *server) measure(context.Context, none) (_ changesReply, err error) {
	s.changes, err = s.repo.Changes()
	if err != nil {
		return changesReply{}, err
	}
	return changesReply{HasSet: s.changes.Set != nil, Before: toRaw(s.changes.Before), LeftOut: s.changes.LeftOut, Refused: s.changes.Refused}, nil
}

func (s *server) marked(context.Context, none) ([]rawEntry, error) {
	entries, err := s.repo.Marked()
	return toRaw(entries), err
}
