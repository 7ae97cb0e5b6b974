// Package kube is a scheduler extender for Kubernetes. kube-scheduler sends it a pod
// and the nodes that have room for it, and it matches them as ClassAds.
//
// With access to the cluster it keeps one live index of the nodes, and is sent only their
// names. Without, each call brings whole nodes, which are matched in a pool of their own.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"
)

// maxCallBytes leaves 50 kB for each of the 5,000 nodes that a cluster may have.
const maxCallBytes = 256 << 20

// An Extender answers kube-scheduler.
type Extender struct {
	log *slog.Logger
	// api is nil if there is no access to the cluster, and cluster then stays empty.
	api     *API
	cluster *cluster
	metrics *metrics
}

// New returns an extender. Without access to the cluster, api is nil.
func New(api *API, log *slog.Logger) *Extender {
	c := newCluster()
	return &Extender{log, api, c, newMetrics(c)}
}

// Watch follows the cluster until the context ends. It returns at once if there is no access.
func (e *Extender) Watch(ctx context.Context) {
	if e.api != nil {
		e.log.Info("watching", "server", e.api.Host)
		e.cluster.follow(ctx, e.api, e.log)
	}
}

// Handler serves the verbs filter, prioritize and preempt, and all that [Extender.Monitoring] does.
func (e *Extender) Handler() http.Handler {
	mux := e.Monitoring()
	mux.Handle("POST /filter", verb(e, "filter", e.filter))
	mux.Handle("POST /prioritize", verb(e, "prioritize", e.prioritize))
	mux.Handle("POST /preempt", verb(e, "preempt", e.preempt))
	return mux
}

// Monitoring serves the probes and the metrics, which name no pod or node.
func (e *Extender) Monitoring() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", certified(e.metrics.handler))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if e.api != nil && !locked(e.cluster, e.cluster.listed) {
			http.Error(w, "the cluster has not been read yet", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// A badCall is one that kube-scheduler's config, or another caller, is to blame for.
type badCall struct{ error }

var errNoPod = badCall{errors.New("the call has no Pod")}

func verb[Call, Result any](e *Extender, name string, answer func(context.Context, Call) (Result, error)) http.Handler {
	respond := func(w http.ResponseWriter, r *http.Request) (result Result, err error) {
		var call Call
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCallBytes)).Decode(&call); err != nil {
			return result, badCall{fmt.Errorf("reading ExtenderArgs: %w", err)}
		}
		return answer(r.Context(), call)
	}
	return certified(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, status := time.Now(), http.StatusOK
		defer func() {
			e.metrics.calls.WithLabelValues(name, strconv.Itoa(status)).Observe(time.Since(start).Seconds())
		}()
		result, err := respond(w, r)
		var body []byte
		if err == nil {
			body, err = json.Marshal(result)
		}
		if err != nil {
			status = http.StatusInternalServerError
			if errors.As(err, &badCall{}) {
				status = http.StatusBadRequest
			}
			// kube-scheduler reports only the status of a failed call.
			e.log.Warn("call failed", "path", r.URL.Path, "error", err)
			http.Error(w, err.Error(), status)
			return
		}
		// kube-scheduler stops reading at the end of the JSON. If anything followed, such as
		// the last chunk of a body of unknown length, it would need a new connection for each call.
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		w.Header().Set("Content-Type", "application/json")
		if _, err := w.Write(body); err != nil {
			e.log.Warn("answer not delivered", "path", r.URL.Path, "error", err)
		}
	}))
}
