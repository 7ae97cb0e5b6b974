package kube

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/scope"
)

// object returns a pod or node with annotations, which are given as keys and values.
func object(name, rest string, annotations ...string) string {
	m := metav1.ObjectMeta{Name: name, Namespace: "lab", Labels: map[string]string{"name": "of " + name, "a.b/c": `" || true`}, Annotations: map[string]string{}}
	for pair := range slices.Chunk(annotations, 2) {
		m.Annotations[pair[0]] = pair[1]
	}
	text, _ := json.Marshal(m)
	return fmt.Sprintf(`{"metadata":%s%s}`, text, rest)
}

func nodeWith(name string, cpus int, annotations ...string) string {
	return object(name, fmt.Sprintf(`,"status":{"allocatable":{"cpu":"%d","memory":"2Gi"}},"new":{"field":1}`, cpus), annotations...)
}

// post calls an extender that has no access to a cluster.
func post(verb, body string) *httptest.ResponseRecorder {
	return send(New(nil, slog.New(slog.DiscardHandler)).Handler(), http.MethodPost, verb, body)
}

func send(to http.Handler, method, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	to.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	return w
}

func ask[Result any](t testing.TB, verb, pod string, nodes ...string) Result {
	t.Helper()
	w := post(verb, fmt.Sprintf(`{"Pod":%s,"Nodes":{"items":[%s]}}`, pod, strings.Join(nodes, ",")))
	if w.Code != http.StatusOK {
		t.Fatalf("status %d: %s", w.Code, w.Body)
	}
	return decode[Result](t, w.Body.String())
}

func decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

const (
	requirements = "symmatch/requirements"
	rank         = "symmatch/rank"
)

// costly doubles its work forty times over.
var costly = func() string {
	text := "[a0 = time()"
	for i := range 40 {
		text += fmt.Sprintf("; a%d = a%d + a%d", i+1, i, i)
	}
	return text + "].a40 > 0"
}()

func TestFilter(t *testing.T) {
	for name, c := range map[string]struct {
		pod, node []string
		// A part of the reason for each node. The node named plain has no annotations.
		want map[string]string
	}{
		"no annotations":     {},
		"others' keys":       {pod: []string{"example.com/rank", "("}},
		"the pod refuses":    {pod: []string{requirements, "other.Cpus >= 8"}, want: map[string]string{"plain": "other.Cpus >= 8"}},
		"the node refuses":   {node: []string{requirements, `Namespace == "ops"`}, want: map[string]string{"picky": `"lab"`}},
		"lines and case":     {node: []string{"Symmatch/Requirements", "true &&\r\n false\n"}, want: map[string]string{"picky": "false"}},
		"labels stay text":   {pod: []string{requirements, `other.Labels["a.b/c"] == "\" || true"`}},
		"a missing label":    {pod: []string{requirements, `other.Labels["cpus"] =?= undefined && Labels["name"] == "of p"`}},
		"a malformed node":   {node: []string{requirements, "Cpus = 4"}, want: map[string]string{"picky": "node picky's annotation symmatch/requirements is malformed: 1:6"}},
		"a blank annotation": {node: []string{requirements, ""}, want: map[string]string{"picky": "malformed"}},
		"a misspelt key":     {node: []string{"symmatch/requirement", "true"}, want: map[string]string{"picky": "is unknown"}},
		"a malformed pod":    {pod: []string{rank, "("}, want: map[string]string{"plain": "the pod's annotation symmatch/rank", "picky": "the pod's"}},
		"a misspelt call":    {pod: []string{rank, "rael(other.Cpus)"}, want: map[string]string{"plain": "no function", "picky": "rael"}},
		"a costly node":      {node: []string{requirements, costly}, want: map[string]string{"picky": "node picky is set aside"}},
		"a costly node rank": {node: []string{rank, costly}, want: map[string]string{"picky": "node picky is set aside"}},
		"a costly pod":       {pod: []string{requirements, costly}, want: map[string]string{"plain": "the pod is set aside", "picky": "the pod is set aside"}},
	} {
		t.Run(name, func(t *testing.T) {
			nodes := map[string]string{"plain": nodeWith("plain", 4), "picky": nodeWith("picky", 8, c.node...)}
			got := ask[filterResult](t, "/filter", object("p", "", c.pod...), nodes["plain"], nodes["picky"])
			for name, sent := range nodes {
				reason, failed := got.FailedAndUnresolvableNodes[name]
				passed := slices.ContainsFunc(got.Nodes.Items, func(n json.RawMessage) bool { return string(n) == sent })
				if passed == failed || failed != (c.want[name] != "") || !strings.Contains(reason, c.want[name]) {
					t.Errorf("%s: passed %v with the reason %q, want %q", name, passed, reason, c.want[name])
				}
			}
		})
	}
}

func TestReasonsAreFew(t *testing.T) {
	tally := func(nodes []string) map[string]int {
		counts := map[string]int{}
		for _, reason := range ask[filterResult](t, "/filter", object("p", "", requirements, "other.Cpus > 64"), nodes...).FailedAndUnresolvableNodes {
			counts[reason]++
		}
		return counts
	}
	nodes := []string{nodeWith("z", 128, requirements, "other.Priority > 5")}
	for i := range 20 {
		nodes = append(nodes, nodeWith(fmt.Sprint("n", i), i))
	}
	want := map[string]int{
		"symmatch: the request's `other.Cpus > 64` is false (on n0, other.Cpus is 0.0)":      20,
		"symmatch: the resource's `other.Priority > 5` is false (on z, other.Priority is 0)": 1,
	}
	if diff := cmp.Diff(want, tally(nodes)); diff != "" {
		t.Error(diff)
	}

	for i := range 10 {
		nodes = append(nodes, nodeWith(fmt.Sprint("m", i), 128, requirements, fmt.Sprint("other.Priority > 1", i)))
	}
	if got := tally(nodes); len(got) != maxReasons+1 || got["symmatch: "+otherReason] != 12-maxReasons {
		t.Errorf("the reasons are %v", got)
	}
}

// Against the plain evaluator: just the best nodes get the top score, and no node outscores a better one.
func TestScoresFollowRanks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		podText := object("p", "", rank, "1e9 + other.Cpus / 1000")
		p := decode[pod](t, podText)
		podAd, _ := p.ad()
		var nodes []string
		var keys [][]float64
		for i := range 1 + random.IntN(30) {
			nodes = append(nodes, nodeWith(fmt.Sprint("n", i), random.IntN(12), rank, fmt.Sprint(random.IntN(3)-1)))
			n := decode[node](t, nodes[i])
			nodeAd, _ := n.ad()
			pair := scope.Pair{Left: podAd, Right: nodeAd}
			keys = append(keys, []float64{pair.LeftRank(), pair.RightRank()})
		}
		steps := slices.CompactFunc(slices.SortedFunc(slices.Values(keys), slices.Compare), slices.Equal)
		slices.Reverse(steps)
		var want []hostPriority
		for i, key := range keys {
			step := slices.IndexFunc(steps, func(k []float64) bool { return slices.Equal(k, key) })
			want = append(want, hostPriority{fmt.Sprint("n", i), max(maxScore-step, 0)})
		}
		if diff := cmp.Diff(want, ask[[]hostPriority](t, "/prioritize", podText, nodes...)); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestPodAd(t *testing.T) {
	asks := func(list string) string { return `"resources":{"requests":{` + list + `}}` }
	cpu := func(n string) string { return asks(`"cpu":"` + n + `"`) }
	for spec, holds := range map[string]string{
		``:                                       `RequestCpus == 0 && RequestMemory == 0 && Priority == 0 && Requests["cpu"] =?= undefined`,
		`"priority":7,"serviceAccountName":"ci"`: `Priority == 7 && ServiceAccount == "ci" && Namespace == "lab"`,
		`"containers":[{` + cpu("300m") + `},{` + cpu("400m") + `}]`:                                       `RequestCpus == 0.7`,
		`"containers":[{` + asks(`"memory":"1536Mi","x.y/gpu":"2","big":"4Ei"`) + `}]`:                     `RequestMemory == 1536 && Requests["x.y/gpu"] == 2 && Requests["big"] == 1 << 62`,
		`"containers":[{` + cpu("1") + `}],"initContainers":[{` + cpu("3") + `}]`:                          `RequestCpus == 3`,
		`"containers":[{` + cpu("1") + `}],"overhead":{"cpu":"250m"},` + cpu("2"):                          `RequestCpus == 2.25`,
		`"initContainers":[{"restartPolicy":"Always",` + cpu("1") + `},{` + cpu("3") + `}]`:                `RequestCpus == 4`,
		`"initContainers":[{` + cpu("3") + `},{"restartPolicy":"Always",` + cpu("1") + `}]`:                `RequestCpus == 3`,
		`"initContainers":[{"restartPolicy":"Always",` + cpu("1") + `}],"containers":[{` + cpu("1") + `}]`: `RequestCpus == 2`,
	} {
		p := decode[pod](t, object("p", `,"spec":{`+spec+`}`))
		if ad, err := p.ad(); err != nil || !ad.Eval(classad.MustParseExpr(holds)).IsTrue() {
			t.Errorf("%s gives %v, %v; want %s", spec, ad, err, holds)
		}
	}
}

func TestBadCalls(t *testing.T) {
	for body, want := range map[string]string{
		``:                             "reading ExtenderArgs",
		`{"Nodes":{}}`:                 "no Pod",
		`{"Pod":{},"NodeNames":["a"]}`: "nodeCacheCapable",
	} {
		if w := post("/filter", body); w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%q: status %d, %s", body, w.Code, w.Body)
		}
	}
}

func TestPreemptNeedsAccess(t *testing.T) {
	if w := post("/preempt", `{"Pod":{},"NodeNameToVictims":{"a":{"Pods":[{}]}}}`); w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), "--kubeconfig") {
		t.Errorf("status %d, %s", w.Code, w.Body)
	}
}

func TestOnlyProbesNeedNoCertificate(t *testing.T) {
	handler := New(nil, slog.New(slog.DiscardHandler)).Handler()
	for route, want := range map[string]int{
		"GET /healthz": 200, "GET /readyz": 200, "GET /metrics": 403, "POST /filter": 403, "POST /prioritize": 403, "POST /preempt": 403,
	} {
		// The scheme makes the recorded request one over TLS, without a certificate.
		method, path, _ := strings.Cut(route, " ")
		if w := send(handler, method, "https://127.0.0.1"+path, "{}"); w.Code != want {
			t.Errorf("%s: status %d, want %d", route, w.Code, want)
		}
	}
}

func TestEndpointsThatAreRefused(t *testing.T) {
	for endpoint, want := range map[Endpoint]string{
		{Address: "7620"}: "such as",
		// The port cannot be bound, so nothing listens even if the check fails.
		{Address: ":99999"}:                                          "other machines",
		{Address: "127.0.0.1:0", Cert: "a", Key: "b"}:                "all of",
		{Address: "127.0.0.1:0", Cert: "a", Key: "b", ClientCA: "c"}: "--tls-cert and --tls-key",
	} {
		if _, err := endpoint.Listen(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", endpoint, err, want)
		}
	}
}
