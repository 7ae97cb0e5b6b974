// Package kube is a scheduler extender for Kubernetes. kube-scheduler sends it a pod
// and the nodes that have room for it, and it matches them as ClassAds. It keeps no
// state, and never calls the cluster.
package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// maxCallBytes leaves 50 kB for each of the 5,000 nodes that a cluster may have.
const maxCallBytes = 256 << 20

// The messages of k8s.io/kube-scheduler/extender/v1.
type (
	call struct {
		Pod   *pod
		Nodes *struct{ Items []node }
	}
	filterResult struct {
		Nodes struct {
			Items []json.RawMessage `json:"items"`
		}
		// Evicting pods changes no ad, so no rejection is one that preemption could resolve.
		FailedAndUnresolvableNodes map[string]string
	}
	hostPriority struct {
		Host  string
		Score int
	}
)

// Handler serves the verbs filter and prioritize.
func Handler(log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /filter", verb(log, filter))
	mux.Handle("POST /prioritize", verb(log, prioritize))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return mux
}

func filter(j *judgement, nodes []node) (result filterResult) {
	result.FailedAndUnresolvableNodes = j.reasons()
	for _, n := range nodes {
		if _, failed := result.FailedAndUnresolvableNodes[n.Metadata.Name]; !failed {
			result.Nodes.Items = append(result.Nodes.Items, n.sent)
		}
	}
	return result
}

func prioritize(j *judgement, nodes []node) []hostPriority {
	scores := j.scores()
	result := make([]hostPriority, len(nodes))
	for i, n := range nodes {
		result[i] = hostPriority{n.Metadata.Name, scores[n.Metadata.Name]}
	}
	return result
}

func verb[Result any](log *slog.Logger, answer func(*judgement, []node) Result) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// kube-scheduler reports only the status of a failed call.
		fail := func(status int, err error) {
			log.Warn("call failed", "path", r.URL.Path, "error", err)
			http.Error(w, err.Error(), status)
		}
		c, err := readCall(http.MaxBytesReader(w, r.Body, maxCallBytes))
		if err != nil {
			fail(http.StatusBadRequest, err)
			return
		}
		j, err := judge(time.Now(), c.Pod, c.Nodes.Items)
		if err != nil {
			fail(http.StatusInternalServerError, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(answer(j, c.Nodes.Items)); err != nil {
			log.Warn("answer not delivered", "path", r.URL.Path, "error", err)
		}
	}
}

func readCall(body io.Reader) (c call, err error) {
	switch err := json.NewDecoder(body).Decode(&c); {
	case err != nil:
		return c, fmt.Errorf("reading ExtenderArgs: %w", err)
	case c.Pod == nil:
		return c, errors.New("the call has no Pod")
	case c.Nodes == nil:
		return c, errors.New("the call has no Nodes; set nodeCacheCapable: false in kube-scheduler's config")
	}
	return c, nil
}
