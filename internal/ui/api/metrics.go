package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"proofmark/internal/service/jobs"
)

const metricsPath = "/metrics"

// metrics has no label whose values a client could multiply.
type metrics struct {
	registry                   *prometheus.Registry
	requests, submitted, runs  *prometheus.CounterVec
	requestSeconds, runSeconds *prometheus.HistogramVec
}

func newMetrics(queue *jobs.Queue, openStreams func() int) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), queueCollector{queue})
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "proofmark_event_streams", Help: "Open event streams."}, func() float64 { return float64(openStreams()) })
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &metrics{
		registry:       registry,
		requests:       counter("proofmark_http_requests_total", "Requests that were answered.", "method", "route", "status"),
		submitted:      counter("proofmark_runs_submitted_total", "Runs that this server put in the queue.", "kind"),
		runs:           counter("proofmark_runs_total", "Runs that ended in this process's slots.", "kind", "state", "status"),
		requestSeconds: histogram("proofmark_http_request_duration_seconds", "Time to the end of the answer.", "method", "route"),
		runSeconds:     histogram("proofmark_run_duration_seconds", "Time that a run took in a slot of this process.", "kind"),
	}
}

func (m *metrics) observeRequest(method, route string, status int, took time.Duration) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	m.requestSeconds.WithLabelValues(method, route).Observe(took.Seconds())
}

func (m *metrics) observeRun(kind, state, status string, took time.Duration) {
	m.runs.WithLabelValues(kind, state, status).Inc()
	m.runSeconds.WithLabelValues(kind).Observe(took.Seconds())
}

// queueCollector asks the database at each scrape, so its figures cover all servers and workers.
type queueCollector struct{ queue *jobs.Queue }

func (queueCollector) Describe(chan<- *prometheus.Desc) {}

func (c queueCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), statsTimeout)
	defer cancel()
	isUp := 0.0
	if stats, err := c.queue.Stats(ctx); err == nil {
		isUp = 1
		gauge("proofmark_queue_depth", "Runs that wait for a slot.", float64(stats.Queued))
		gauge("proofmark_queue_running", "Runs that have a slot.", float64(stats.Running))
		gauge("proofmark_queue_oldest_wait_seconds", "How long the oldest queued run has waited.", stats.OldestWait.Seconds())
		gauge("proofmark_workers", "Processes that take runs.", float64(stats.Workers))
		gauge("proofmark_worker_slots", "Slots of all those processes.", float64(stats.Slots))
	}
	gauge("proofmark_database_up", "Whether the database answered this scrape.", isUp)
}

func (s *server) addMetrics() {
	s.addPlain(route{id: "getMetrics", method: http.MethodGet, path: metricsPath, summary: "Read the metrics, in Prometheus's format"},
		textType, huma.TypeString, promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
}
