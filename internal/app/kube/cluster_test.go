package kube

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/types"
)

// A watcher is an extender whose feeds the test fills.
type watcher struct {
	*cluster
	t       testing.TB
	handler http.Handler
}

func newWatcher(t testing.TB) watcher {
	e := New(&API{}, slog.New(slog.DiscardHandler))
	return watcher{e.cluster, t, e.Handler()}
}

// watching returns a watcher that has read a cluster with some nodes, no pods, and the namespace lab.
func watching(t testing.TB, nodes ...string) watcher {
	w := newWatcher(t)
	w.listNodes(nodes...)
	w.check(w.podStore().Replace(nil, ""))
	w.check(w.namespaceStore().Replace([]any{decode[*namespace](t, `{"metadata":{"name":"lab","labels":{"tier":"gold"}}}`)}, ""))
	w.feeds = [feedCount]feedState{{true, true}, {true, true}, {true, true}}
	return w
}

func (w watcher) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w watcher) listNodes(nodes ...string) {
	var objects []any
	for _, text := range nodes {
		objects = append(objects, decode[*node](w.t, text))
	}
	w.check(w.nodeStore().Replace(objects, ""))
}

func (w watcher) setNode(text string) { w.check(w.nodeStore().Update(decode[*node](w.t, text))) }

// podWith returns a pod whose UID is its name.
func podWith(name string, cpus int, annotations ...string) string {
	text := object(name, fmt.Sprintf(`,"spec":{"containers":[{"resources":{"requests":{"cpu":"%d"}}}]}`, cpus), annotations...)
	return strings.Replace(text, `"name":`, fmt.Sprintf(`"uid":%q,"name":`, name), 1)
}

func (w watcher) bind(text, node string) *pod {
	p := decode[*pod](w.t, text)
	p.Spec.NodeName = node
	w.check(w.podStore().Add(p))
	return p
}

func answer[Result any](w watcher, verb, body string) Result {
	w.t.Helper()
	got := send(w.handler, http.MethodPost, verb, body)
	if got.Code != http.StatusOK {
		w.t.Fatalf("status %d: %s", got.Code, got.Body)
	}
	return decode[Result](w.t, got.Body.String())
}

func byName(pod string, nodes ...string) string {
	names, _ := json.Marshal(nodes)
	return fmt.Sprintf(`{"Pod":%s,"Nodes":null,"NodeNames":%s}`, pod, names)
}

// filters checks which nodes pass, and returns the whole answer.
func (w watcher) filters(pod, nodes, want string) filterResult {
	w.t.Helper()
	got := answer[filterResult](w, "/filter", byName(pod, strings.Fields(nodes)...))
	if passed := strings.Join(slices.Sorted(slices.Values(*got.NodeNames)), " "); passed != want {
		w.t.Fatalf("%q passed, want %q; the reasons are %v", passed, want, got.FailedAndUnresolvableNodes)
	}
	return got
}

func (w watcher) gives(got filterResult, node, reason string) {
	w.t.Helper()
	if !strings.Contains(got.FailedAndUnresolvableNodes[node], reason) {
		w.t.Errorf("the reasons are %v, want %q for %s", got.FailedAndUnresolvableNodes, reason, node)
	}
}

// inBubble runs a test on a clock that moves only when everything waits.
func inBubble(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestWhatHasNotBeenSeenIsRefused(t *testing.T) {
	inBubble(t, "a node", func(t *testing.T) {
		w := watching(t, nodeWith("a", 4))
		w.gives(w.filters(podWith("p", 1), "a b", "a"), "b", unseenReason)
		got := w.filters(podWith("p", 1), "b", "")
		if w.gives(got, "b", unseenReason); got.Error != "" {
			t.Error(got.Error)
		}
		w.check(w.nodeStore().Delete(decode[*node](t, nodeWith("a", 4))))
		w.gives(w.filters(podWith("p", 1), "a", ""), "a", unseenReason)
	})
	inBubble(t, "a node that comes a moment late", func(t *testing.T) {
		w := watching(t)
		time.AfterFunc(longestLag/2, func() { w.setNode(nodeWith("a", 4)) })
		w.filters(podWith("p", 1), "a", "a")
	})
	inBubble(t, "an annotation that comes a moment late", func(t *testing.T) {
		w := watching(t, nodeWith("a", 4, requirements, "false"))
		time.AfterFunc(usualLag/2, func() { w.setNode(nodeWith("a", 4)) })
		w.filters(podWith("p", 1), "a", "a")
	})
	inBubble(t, "a namespace", func(t *testing.T) {
		w := watching(t, nodeWith("a", 4, requirements, `other.NamespaceLabels["tier"] =!= "tin"`))
		w.gives(w.filters(strings.Replace(podWith("p", 1), `"lab"`, `"new"`, 1), "a", ""), "a", "namespace has not been seen")
	})
	inBubble(t, "the pods", func(t *testing.T) {
		w := newWatcher(t)
		w.listNodes(nodeWith("a", 4))
		got := w.filters(podWith("p", 1), "a", "")
		if w.gives(got, "a", unseenReason); got.Error == "" {
			t.Error("kube-scheduler is not told to try again")
		}
		if ready, alive := send(w.handler, "GET", "/readyz", "").Code, send(w.handler, "GET", "/healthz", "").Code; ready != 503 || alive != 200 {
			t.Errorf("/readyz gives %d and /healthz %d", ready, alive)
		}
		// So a pod whose service account may read nothing still works with whole nodes.
		if got := answer[filterResult](w, "/filter", `{"Pod":{},"Nodes":{"items":[`+nodeWith("a", 4)+`]}}`); len(got.Nodes.Items) != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestExpressionsSeeTheCluster(t *testing.T) {
	inBubble(t, "free room and namespaces", func(t *testing.T) {
		w := watching(t, strings.Replace(nodeWith("a", 8), `"cpu"`, `"pods":"110","cpu"`, 1))
		first := w.bind(podWith("x", 3), "a")
		w.bind(podWith("y", 1), "a")
		w.bind(podWith("y", 2), "a") // resized
		w.filters(podWith("p", 1, requirements, `FreeCpus == 3 && Free["cpu"] == 3 && Free["pods"] == 108 && FreeMemory == 2048 && Cpus == 8`), "a", "a")
		w.check(w.podStore().Delete(first))
		w.filters(podWith("p", 1, requirements, `FreeCpus == 6 && NamespaceLabels["tier"] == "gold"`), "a", "a")
	})
	inBubble(t, "a burst", func(t *testing.T) {
		w := watching(t, nodeWith("a", 8, requirements, "FreeCpus - other.RequestCpus >= 2"))
		w.filters(podWith("p", 4), "a", "a")
		time.AfterFunc(longestLag/2, func() { w.bind(podWith("p", 4), "a") })
		w.gives(w.filters(podWith("q", 4), "a", ""), "a", "FreeCpus is 4.0")
	})
	inBubble(t, "only one pod waits for a binding that never comes", func(t *testing.T) {
		w, start := watching(t, nodeWith("a", 8)), time.Now()
		w.filters(podWith("lost", 1), "a", "a")
		w.filters(podWith("plain", 1), "a", "a")
		if waited := time.Since(start); waited != 0 {
			t.Errorf("a pod that reads nothing free waited %v", waited)
		}
		for _, name := range []string{"p", "q"} {
			w.filters(podWith(name, 1, rank, "FreeCpus"), "a", "a")
			w.bind(podWith(name, 1), "a")
		}
		if waited := time.Since(start); waited != longestLag {
			t.Errorf("they waited %v", waited)
		}
	})
}

func TestFaultyNodeWaitsForItsRepair(t *testing.T) {
	for bad, reason := range map[string]string{"(": "is malformed", costly: "node a is set aside"} {
		w := watching(t, nodeWith("a", 4, requirements, bad), nodeWith("b", 4))
		for range 2 {
			w.gives(w.filters(podWith("p", 1), "a b", "b"), "a", reason)
		}
		metrics := send(w.handler, "GET", "/metrics", "").Body.String()
		for _, want := range []string{"faulty_nodes 1\n", "extender_nodes 2\n", `filtered_pods_total{outcome="matched"} 2`, `call_seconds_count{code="200",verb="filter"} 2`} {
			if !strings.Contains(metrics, want) {
				t.Errorf("%q is not in:\n%s", want, metrics)
			}
		}
		w.setNode(nodeWith("a", 4))
		w.filters(podWith("p", 1), "a b", "a b")
	}
}

func TestPreempt(t *testing.T) {
	const keepsTwo = "FreeCpus - other.RequestCpus >= 2"
	w := watching(t, nodeWith("open", 4), nodeWith("closed", 4, requirements, "false"), nodeWith("broken", 4, rank, "("),
		nodeWith("roomy", 8, requirements, keepsTwo), nodeWith("tight", 8, requirements, keepsTwo))
	w.bind(podWith("of-roomy", 8), "roomy")
	w.bind(podWith("of-tight", 4), "tight")
	w.bind(podWith("stays", 4), "tight")
	want := map[string]victims[metaPod]{}
	for _, name := range []string{"open", "roomy"} {
		want[name] = victims[metaPod]{[]metaPod{{types.UID("of-" + name)}}, 1}
	}
	for field, victim := range map[string]string{"NodeNameToMetaVictims": `{"UID":"of-%s"}`, "NodeNameToVictims": `{"metadata":{"uid":"of-%s"}}`} {
		var choices []string
		for _, name := range []string{"open", "closed", "broken", "roomy", "tight", "unseen"} {
			choices = append(choices, fmt.Sprintf(`%q:{"Pods":[`+victim+`],"NumPDBViolations":1}`, name, name))
		}
		got := answer[preemptResult](w, "/preempt", fmt.Sprintf(`{"Pod":%s,%q:{%s}}`, podWith("p", 4), field, strings.Join(choices, ",")))
		if diff := cmp.Diff(want, got.NodeNameToMetaVictims); diff != "" {
			t.Error(field, diff)
		}
	}
	w.filters(podWith("p", 4), "roomy", "") // asking has evicted nothing
}

// After any changes, the live index answers as an extender does that has just read the cluster and is sent whole nodes.
func TestLiveIndexAgreesWithWholeNodes(t *testing.T) {
	for seed := range uint64(4) {
		inBubble(t, fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(texts ...string) string {
				return strings.ReplaceAll(texts[random.IntN(len(texts))], "#", fmt.Sprint(random.IntN(12)))
			}
			live, nodes, pods := watching(t), map[string]string{}, map[string]*pod{}
			for step := range 300 {
				name, podName := fmt.Sprint("n", random.IntN(20)), fmt.Sprint("p", random.IntN(30))
				switch random.IntN(12) {
				case 0:
					delete(nodes, name)
					live.check(live.nodeStore().Delete(decode[*node](t, nodeWith(name, 0))))
				case 1:
					delete(nodes, name) // while the watch was broken
					live.listNodes(slices.Collect(maps.Values(nodes))...)
				case 2:
					delete(pods, podName)
					live.check(live.podStore().Delete(decode[*pod](t, podWith(podName, 0))))
				case 3:
					delete(pods, podName)
					live.check(live.podStore().Replace(asObjects(pods), ""))
				case 4, 5, 6:
					pods[podName] = live.bind(podWith(podName, random.IntN(4)), name)
				default:
					nodes[name] = nodeWith(name, random.IntN(16), requirements, pick("true", "true", "other.RequestCpus <= #", "FreeCpus >= #", "("), rank, pick("0", "-FreeCpus"))
					live.setNode(nodes[name])
				}
				if step%4 != 0 {
					continue
				}
				names := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(string) bool { return random.IntN(4) == 0 })
				var whole []string
				for _, name := range names {
					whole = append(whole, nodes[name])
				}
				p := podWith("new", random.IntN(8), requirements, pick("true", "Cpus >= #", "FreeCpus > # && Cpus < 14"), rank, pick("0", "FreeCpus", "Cpus % 3"))
				fresh := watching(t)
				fresh.check(fresh.podStore().Replace(asObjects(pods), ""))
				want := outcomeOf(fresh, fmt.Sprintf(`{"Pod":%s,"Nodes":{"items":[%s]}}`, p, strings.Join(whole, ",")))
				if diff := cmp.Diff(want, outcomeOf(live, byName(p, append([]string{}, names...)...)), cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("step %d, pod %s:\n%s", step, p, diff)
				}
			}
		})
	}
}

func asObjects(pods map[string]*pod) (objects []any) {
	for _, p := range pods {
		objects = append(objects, p)
	}
	return objects
}

// An outcome is the reasons for the nodes that fail, and for the others how far they score below the best.
type outcome struct {
	Reasons map[string]string
	Behind  map[string]int
}

func outcomeOf(w watcher, body string) outcome {
	filtered, scores, best := answer[filterResult](w, "/filter", body), map[string]int{}, 0
	for _, s := range answer[[]hostPriority](w, "/prioritize", body) {
		scores[s.Host], best = s.Score, max(best, s.Score)
	}
	o := outcome{filtered.FailedAndUnresolvableNodes, map[string]int{}}
	if filtered.NodeNames == nil {
		filtered.NodeNames = new([]string)
		for _, text := range filtered.Nodes.Items {
			*filtered.NodeNames = append(*filtered.NodeNames, decode[node](w.t, string(text)).Name)
		}
	}
	for _, name := range *filtered.NodeNames {
		o.Behind[name] = best - scores[name]
	}
	return o
}
