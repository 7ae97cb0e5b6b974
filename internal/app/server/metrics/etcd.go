package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/symmatch/symmatch/internal/app/store"
)

// AddEtcd registers the series that only a replica has.
func (m *Metrics) AddEtcd(space func() store.Space) {
	with := promauto.With(m.Registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "symmatch_store_used_bytes", Help: "The part of etcd's file that is in use."},
		func() float64 { return float64(space().InUse) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "symmatch_store_quota_bytes", Help: "The size that etcd's file may reach."},
		func() float64 { return float64(space().Quota) })
}
