package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/net/netutil"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/bot/internal/metrics"
	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/work"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/workflows"
)

const (
	maxConnections = 2048
	// stopTimeout is within the 10 seconds that Docker gives.
	stopTimeout = 9 * time.Second
)

type serveCommand struct {
	Listen string `help:"Where to serve /webhook, /healthz and /metrics (default: ${default})." default:"127.0.0.1:8080" placeholder:"ADDR"`
}

// Run serves until SIGTERM or SIGINT.
func (c *serveCommand) Run(ctx context.Context) error {
	options, err := settings.Load(os.Getenv)
	if err := errors.Join(workflows.CheckServer("", options.APIURL), err); err != nil {
		return fault.Usage(err)
	}
	github, err := app.New(options.APIURL, options.AppID, []byte(options.PrivateKey))
	if err != nil {
		return fault.Usage(err)
	}
	listener, err := c.listen()
	if err != nil {
		return fault.Usage(fmt.Errorf("%w; give --listen a free address, such as 127.0.0.1:8080", err))
	}
	defer listener.Close()
	database, err := store.Open(ctx, options.DatabaseURL)
	if err != nil {
		return err
	}
	logger, counts := slog.New(slog.NewJSONHandler(os.Stderr, nil)), metrics.New()
	queue, err := database.Queue(withPruning(work.New(github, database, options, logger, counts).Config(), database))
	if err == nil {
		err = queue.Start(ctx)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot start the queue: %w", err), database.Close())
	}

	server := &http.Server{
		Handler:           routes(options, database, logger, counts),
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
	}
	err = serveUntilSignal(ctx, server, listener, logger)

	stopping, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	queueStopped := make(chan error, 1)
	go func() { queueStopped <- queue.Stop(stopping) }()
	if late := errors.Join(server.Shutdown(stopping), <-queueStopped); late != nil {
		// Closing the database could hang as well. All that was acknowledged is on disk.
		logger.Warn("stopped with work in hand, which a running bot will take over", "error", late)
		return err
	}
	err = errors.Join(err, database.Close())
	logger.Info("stopped")
	return err
}

func (c *serveCommand) listen() (net.Listener, error) {
	// To the net package, an empty address is any port of every interface.
	if c.Listen == "" {
		return nil, errors.New("the address is empty")
	}
	return net.Listen("tcp", c.Listen)
}

// serveUntilSignal returns with the server still running. A second signal ends the process at once.
func serveUntilSignal(ctx context.Context, server *http.Server, listener net.Listener, logger *slog.Logger) error {
	signalled, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	logger.Info("listening", "address", listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-signalled.Done():
		logger.Info("stopping")
		return nil
	}
}

type pruneJob struct{}

func (pruneJob) Kind() string { return "prune_v1" }

// withPruning has the leading replica prune the store when it is elected, and then every hour.
func withPruning(config river.Config, database *store.Store) river.Config {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[pruneJob]) error {
		return database.Prune(ctx, time.Now().Add(-store.Retention))
	}))
	config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(time.Hour),
		func() (river.JobArgs, *river.InsertOpts) { return pruneJob{}, &river.InsertOpts{MaxAttempts: 3} },
		&river.PeriodicJobOpts{RunOnStart: true}))
	return config
}
