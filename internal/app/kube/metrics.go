package kube

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics are the Prometheus series. docs/kubernetes.md lists them.
type metrics struct {
	handler  http.Handler
	calls    *prometheus.HistogramVec
	filtered *prometheus.CounterVec
	unseen   prometheus.Counter
}

func newMetrics(c *cluster) *metrics {
	const prefix = "symmatch_extender_"
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	gauge := func(name, help string, read func() int) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + name, Help: help}, func() float64 { return float64(locked(c, read)) })
	}
	gauge("nodes", "Nodes that the extender has seen.", func() int { return len(c.nodes) })
	gauge("bound_pods", "Pods that take up room on a node.", func() int { return len(c.pods) })
	gauge("faulty_nodes", "Nodes that take no pod, as their annotations are malformed or too costly.", func() int {
		c.updateIndex()
		return len(c.index.faults)
	})
	gauge("watching", "1 while changes to the cluster are arriving, and otherwise 0.", func() int {
		if c.watching() {
			return 1
		}
		return 0
	})
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		calls: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "call_seconds", Help: "The time to answer a call, by its verb and HTTP status.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 15),
		}, []string{"verb", "code"}),
		filtered: with.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "filtered_pods_total", Help: "Calls to filter, by whether the pod was matched, unmatched or faulty.",
		}, []string{"outcome"}),
		unseen: with.NewCounter(prometheus.CounterOpts{
			Name: prefix + "unseen_nodes_total", Help: "Times that a node was refused because it had not been seen.",
		}),
	}
}

func (m *metrics) countFiltered(j *judgement) {
	outcome := "matched"
	if j.podFault != "" {
		outcome = "faulty"
	} else if len(j.matches) == 0 {
		outcome = "unmatched"
	}
	m.filtered.WithLabelValues(outcome).Inc()
	m.unseen.Add(float64(len(j.unseen)))
}
