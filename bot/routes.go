package bot

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/admin"
	"github.com/surehand-dev/surehand/bot/internal/intake"
	"github.com/surehand-dev/surehand/bot/internal/metrics"
	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/store"
)

const probeTimeout = 2 * time.Second

func routes(options settings.Settings, database *store.Store, logger *slog.Logger, counts *metrics.Metrics) http.Handler {
	counts.Gauge("deliveries_pending", "Stored deliveries that are not finished, on all replicas together.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		pending, err := database.Backlog(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(pending)
	})
	mux := http.NewServeMux()
	mux.Handle("POST /webhook", intake.Handler(options.WebhookSecret, database, logger, counts))
	mux.Handle("GET /healthz", health(database, logger))
	mux.Handle("GET /metrics", counts.Handler())
	if options.AdminToken != "" {
		mux.Handle("/admin", admin.Handler(database, options.AdminToken, logger))
	}
	return mux
}

func health(database *store.Store, logger *slog.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		if err := database.Ping(ctx); err != nil {
			logger.Error("the database does not answer", "error", err)
			http.Error(w, "the database does not answer; the bot's log says why", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
