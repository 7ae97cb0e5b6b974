// Package metrics holds the server's Prometheus series. docs/server.md lists them.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// Metrics are the series of one server. Those that are not exported follow from the
// pool and its commits.
type Metrics struct {
	Registry *prometheus.Registry

	Calls                         *prometheus.HistogramVec
	Commits, Ticks, Checkpoints   prometheus.Histogram
	Watches, StoreHealthy, Leader prometheus.Gauge
	ReloadFailed                  prometheus.Gauge
	WatchesBehind                 prometheus.Counter

	ads            *prometheus.GaugeVec
	claims         prometheus.Gauge
	granted        prometheus.Counter
	ended, removed *prometheus.CounterVec
	intents        intentMetrics
}

// New registers the series.
func New(storeBytes func() int64) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("symmatch_", registry))
	seconds := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(100e-6, 4, 10)}
	}
	gauge := func(name, help string) prometheus.GaugeOpts { return prometheus.GaugeOpts{Name: name, Help: help} }
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts{Name: name, Help: help} }

	with.NewGaugeFunc(gauge("store_bytes", "The size of the store."), func() float64 { return float64(storeBytes()) })
	return &Metrics{
		Registry:      registry,
		intents:       newIntentMetrics(with, seconds("repair_seconds", "How long it took from knowing of a need to committing the repair of an intent.")),
		Calls:         with.NewHistogramVec(seconds("call_seconds", "How long calls took."), []string{"method", "code"}),
		Commits:       with.NewHistogram(seconds("commit_seconds", "How long it took to encode and store a commit.")),
		Ticks:         with.NewHistogram(seconds("tick_seconds", "How long matching took to catch up with a tick of its clock.")),
		Checkpoints:   with.NewHistogram(seconds("checkpoint_seconds", "How long it took to write a snapshot and trim the history.")),
		ads:           with.NewGaugeVec(gauge("ads", "The ads in the pool."), []string{"kind"}),
		claims:        with.NewGauge(gauge("claims", "The live claims.")),
		Watches:       with.NewGauge(gauge("watches", "The open watches.")),
		StoreHealthy:  with.NewGauge(gauge("store_healthy", "0 if the latest commit failed, and otherwise 1.")),
		Leader:        with.NewGauge(gauge("leader", "1 while this server grants the claims, and 0 while it follows.")),
		ReloadFailed:  with.NewGauge(gauge("config_reload_failed", "1 if the latest reload of the config failed, and otherwise 0.")),
		granted:       with.NewCounter(counter("claims_granted_total", "The claims that were granted.")),
		WatchesBehind: with.NewCounter(counter("watches_behind_total", "The times that a watch was too far behind, and got a snapshot.")),
		ended:         with.NewCounterVec(counter("claims_ended_total", "The claims that ended."), []string{"cause"}),
		removed:       with.NewCounterVec(counter("ads_removed_total", "The ads that left the pool."), []string{"kind", "cause"}),
	}
}

// Describe sets the gauges to what a pool holds.
func (m *Metrics) Describe(pool *matchmaker.View) {
	for _, kind := range []matchmaker.Kind{matchmaker.Resource, matchmaker.Request} {
		m.ads.WithLabelValues(kind.String()).Set(float64(pool.EntryCount(kind)))
	}
	m.intents.describe(pool)
	m.claims.Set(float64(pool.ClaimCount()))
}

// Count counts the changes of a commit.
func (m *Metrics) Count(committed []store.Change) {
	for _, change := range committed {
		m.intents.count(change.Intent)
		switch c := change.What.(type) {
		case matchmaker.Granted:
			m.granted.Inc()
		case matchmaker.Ended:
			m.ended.WithLabelValues(c.Cause.String()).Inc()
		case matchmaker.Removed:
			m.removed.WithLabelValues(c.ID.Kind.String(), c.Cause.String()).Inc()
		}
	}
}
