package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

type metrics struct {
	registry *prometheus.Registry

	calls                         *prometheus.HistogramVec
	commits, ticks, checkpoints   prometheus.Histogram
	ads                           *prometheus.GaugeVec
	claims, watches, storeHealthy prometheus.Gauge
	leader                        prometheus.Gauge
	granted, snapshotsSent        prometheus.Counter
	ended, removed                *prometheus.CounterVec
	intents                       intentMetrics
}

func newMetrics(storeBytes func() int64) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("symmatch_", registry))
	seconds := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(100e-6, 4, 10)}
	}
	gauge := func(name, help string) prometheus.GaugeOpts { return prometheus.GaugeOpts{Name: name, Help: help} }
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts{Name: name, Help: help} }

	with.NewGaugeFunc(gauge("store_bytes", "The size of the store."), func() float64 { return float64(storeBytes()) })
	return &metrics{
		registry:      registry,
		intents:       newIntentMetrics(with, seconds("repair_seconds", "How long it took from knowing of a need to committing the repair of an intent.")),
		calls:         with.NewHistogramVec(seconds("call_seconds", "How long calls took."), []string{"method", "code"}),
		commits:       with.NewHistogram(seconds("commit_seconds", "How long it took to encode and store a commit.")),
		ticks:         with.NewHistogram(seconds("tick_seconds", "How long matching took to catch up with a tick of its clock.")),
		checkpoints:   with.NewHistogram(seconds("checkpoint_seconds", "How long it took to write a snapshot and trim the history.")),
		ads:           with.NewGaugeVec(gauge("ads", "The ads in the pool."), []string{"kind"}),
		claims:        with.NewGauge(gauge("claims", "The live claims.")),
		watches:       with.NewGauge(gauge("watches", "The open watches.")),
		storeHealthy:  with.NewGauge(gauge("store_healthy", "0 if the latest commit failed, and otherwise 1.")),
		leader:        with.NewGauge(gauge("leader", "1 while this server grants the claims, and 0 while it follows.")),
		granted:       with.NewCounter(counter("claims_granted_total", "The claims that were granted.")),
		snapshotsSent: with.NewCounter(counter("watches_behind_total", "The times that a watch was too far behind, and got a snapshot.")),
		ended:         with.NewCounterVec(counter("claims_ended_total", "The claims that ended."), []string{"cause"}),
		removed:       with.NewCounterVec(counter("ads_removed_total", "The ads that left the pool."), []string{"kind", "cause"}),
	}
}

func (m *metrics) describe(pool *matchmaker.Pool) {
	for _, kind := range []matchmaker.Kind{matchmaker.Resource, matchmaker.Request} {
		m.ads.WithLabelValues(kind.String()).Set(float64(pool.EntryCount(kind)))
	}
	m.intents.describe(pool)
	m.claims.Set(float64(pool.ClaimCount()))
}

func (m *metrics) count(committed []store.Change) {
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
