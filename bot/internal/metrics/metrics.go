// Package metrics holds the bot's Prometheus metrics. No label names a repository or a person, as /metrics is open.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are those of one replica.
type Metrics struct {
	registry *prometheus.Registry
	// Webhooks has the label result, Outcomes has outcome, and GitHubRequests has code.
	Webhooks, Outcomes, GitHubRequests *prometheus.CounterVec
	Failures, Redeliveries, Revivals   prometheus.Counter
	WebhookSeconds, DispatchSeconds    prometheus.Histogram
}

// New returns metrics with a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Namespace: "surehand", Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets ...float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Namespace: "surehand", Name: name, Help: help, Buckets: buckets})
	}
	return &Metrics{
		registry:        registry,
		Webhooks:        counter("webhooks_total", "Requests to /webhook, by what became of them.", "result"),
		Outcomes:        counter("deliveries_finished_total", "Stored deliveries that were finished, by outcome.", "outcome"),
		GitHubRequests:  counter("github_requests_total", "Requests to GitHub, by status code.", "code"),
		Failures:        counter("attempts_failed_total", "Attempts at a delivery that failed.").WithLabelValues(),
		Redeliveries:    counter("redeliveries_total", "Missed deliveries that GitHub was asked to send again.").WithLabelValues(),
		Revivals:        counter("revivals_total", "Dead runs that were resumed.").WithLabelValues(),
		WebhookSeconds:  histogram("webhook_seconds", "Time to answer a request to /webhook.", .001, .0025, .005, .01, .025, .05, .1, .5, 2.5, 10),
		DispatchSeconds: histogram("dispatch_seconds", "Time from a delivery to its workflow dispatch.", .05, .1, .25, .5, 1, 2.5, 10, 60, 600, 3600),
	}
}

// Gauge adds a metric that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Namespace: "surehand", Name: name, Help: help}, read)
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
