package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

type intentMetrics struct {
	states  *prometheus.GaugeVec
	repairs *prometheus.HistogramVec
	moves   prometheus.Counter
	firings *prometheus.CounterVec
}

func newIntentMetrics(with promauto.Factory, repairs prometheus.HistogramOpts) intentMetrics {
	return intentMetrics{
		states:  with.NewGaugeVec(prometheus.GaugeOpts{Name: "intents", Help: "The intents in the pool."}, []string{"state"}),
		repairs: with.NewHistogramVec(repairs, []string{"occasion", "state"}),
		moves:   with.NewCounter(prometheus.CounterOpts{Name: "intent_moves_total", Help: "The members of intents whose claims changed."}),
		firings: with.NewCounterVec(prometheus.CounterOpts{Name: "triggers_fired_total", Help: "The triggers that fired."}, []string{"event"}),
	}
}

func (m intentMetrics) describe(pool *matchmaker.View) {
	for state := matchmaker.IntentPending; state <= matchmaker.IntentDegraded; state++ {
		m.states.WithLabelValues(state.String()).Set(float64(pool.IntentCount(state)))
	}
}

// count takes an event that has just been committed, or nil.
func (m intentMetrics) count(event *pb.IntentEvent) {
	if event.GetKind() != pb.IntentEvent_KIND_REPAIRED {
		return
	}
	repair, state := event.Intent.LastRepair, matchmaker.IntentState(event.Intent.State)
	m.repairs.WithLabelValues(wire.Word(repair.Occasion), state.String()).Observe(time.Since(repair.Started.AsTime()).Seconds())
	m.moves.Add(float64(len(repair.Moves)))
	for _, f := range repair.Firings {
		m.firings.WithLabelValues(f.Event).Inc()
	}
}
