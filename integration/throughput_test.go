//go:build integration

package integration

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	nodeCount = flag.Int("nodes", 0, "the nodes for TestThroughput, which is skipped without them")
	podCount  = flag.Int("pods", 1000, "the pods for TestThroughput")
	released  = flag.String("released", "", "an earlier negotiator `program`, for TestThroughput to measure too")
)

// The pods are of so many kinds, which take turns.
const podKinds = 100

// A workload is nodes and pods as Kubernetes' JSON, and an ad for each node and kind of pod, written apart from the extender's.
type workload struct {
	nodes, pods     []string
	nodeAds, podAds string
}

func newWorkload(nodes, pods int) (w workload) {
	teams := []string{"optics", "biology", "physics", "finance"}
	for i := range nodes {
		cpus, gibibytes, zone := 16<<(i%3), 64<<(i%4), fmt.Sprint("z", i%5)
		speed, requirements := fmt.Sprint(2+float64(i%37)/20), "true"
		if i%7 < 2 {
			requirements = fmt.Sprintf(`other.Labels["team"] =?= %q || other.RequestCpus <= 1`, teams[i/7%4])
		}
		w.nodes = append(w.nodes, fmt.Sprintf(`{"metadata": {"name": "n%d", "labels": {"zone": %q, "speed": %q}, "annotations": {"symmatch/requirements": %q}},
			"status": {"allocatable": {"cpu": "%d", "memory": "%dGi", "pods": "110"}}}`, i, zone, speed, requirements, cpus, gibibytes))
		w.nodeAds += fmt.Sprintf("[Name = \"n%d\"; Labels = [zone = %q; speed = %q]; Cpus = %d.0; Memory = %d.0; Requirements = %s]\n",
			i, zone, speed, cpus, gibibytes<<10, requirements)
	}
	for i := range pods {
		kind := i % podKinds
		team, cpus := teams[kind%4], 1+kind%3
		requirements := fmt.Sprintf(`other.Memory / other.Cpus >= %d && other.Labels["zone"] != "z%d"`, 1000+20*kind, kind%5)
		rank := []string{`real(other.Labels["speed"])`, "other.Memory / other.Cpus", "0"}[kind/4%3]
		w.pods = append(w.pods, fmt.Sprintf(`{"metadata": {"name": "p%d", "labels": {"team": %q}, "annotations": {"symmatch/requirements": %q, "symmatch/rank": %q}},
			"spec": {"terminationGracePeriodSeconds": 0, "containers": [{"name": "main", "image": "busybox", "resources": {"requests": {"cpu": "%d"}}}]}}`,
			i, team, requirements, rank, cpus))
		if i < podKinds {
			w.podAds += fmt.Sprintf("[Name = \"p%d\"; Labels = [team = %q]; RequestCpus = %d.0; Requirements = %s]\n", i, team, cpus, requirements)
		}
	}
	return w
}

// How many pods a second kube-scheduler binds, alone and with the extender: see "make bench-kubernetes".
func TestThroughput(t *testing.T) {
	if *nodeCount == 0 {
		t.Skip("give -nodes")
	}
	w, c := newWorkload(*nodeCount, *podCount), startCluster(t)
	c.deploy()
	api := c.admin()
	api.createAll("nodes", w.nodes)
	allowed := c.allowed(w)

	measure := func(name, config string, pods []string) (rate float64, misplaced int) {
		api.createAll("namespaces/default/pods", pods)
		// By default the scheduler makes at most 50 calls a second, which would hide the extender's cost.
		config = replaced(t, config, "clientConnection:\n", "clientConnection:\n  qps: 5000\n  burst: 5000\n")
		bindings, rate := api.timeBindings(len(pods), func() { c.startScheduler(config) })
		c.scheduler.kill()
		api.call(http.MethodDelete, "namespaces/default/pods", "")
		for b := range bindings {
			if !allowed(b) {
				misplaced++
			}
		}
		t.Logf("%s: %.1f pods a second; %d of %d are where match does not allow", name, rate, misplaced, len(pods))
		return rate, misplaced
	}
	var alone, extended float64
	for range 2 {
		config, _, _ := strings.Cut(c.watchingConfig(), "extenders:")
		rate, _ := measure("no extender", config, w.pods)
		alone += rate

		extender := c.startWatchingExtender()
		rate, misplaced := measure("the extender", c.watchingConfig(), w.pods)
		extended += rate
		extender.kill()
		if misplaced > 0 {
			t.Error("the extender let pods through")
		}
		t.Logf("the extender took %v of CPU", extender.ProcessState.UserTime()+extender.ProcessState.SystemTime())
	}
	t.Logf("with the extender, %.0f%% of the pods a second without", 100*extended/alone)
	if *released != "" {
		c.startExtender(*released)
		measure("the earlier extender", c.wholeNodesConfig(), w.pods[:len(w.pods)/20])
	}
}

// A binding is a pod and its node.
type binding struct{ pod, node string }

// allowed returns what "negotiator match" allows, as a test of a binding.
func (c *cluster) allowed(w workload) func(binding) bool {
	var kinds []struct{ Candidates []struct{ Resource string } }
	check(c.t, json.Unmarshal([]byte(c.run("negotiator", "match", "--resources", c.write("nodes.ads", w.nodeAds),
		"--requests", c.write("pods.ads", w.podAds), "--top", fmt.Sprint(len(w.nodes)), "-o", "json")), &kinds))
	return func(b binding) bool {
		number, err := strconv.Atoi(strings.TrimPrefix(b.pod, "p"))
		check(c.t, err)
		return slices.Contains(kinds[number%podKinds].Candidates, struct{ Resource string }{b.node})
	}
}

// An admin calls the API server directly, as kubectl would take too long over thousands of objects.
type admin struct {
	*cluster
	client *http.Client
}

func (c *cluster) admin() admin {
	cert, err := tls.LoadX509KeyPair(filepath.Join(c.dir, "client.crt"), filepath.Join(c.dir, "client.key"))
	check(c.t, err)
	authority := x509.NewCertPool()
	authority.AppendCertsFromPEM([]byte(read(c.t, filepath.Join(c.dir, "server.crt"))))
	transport := &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{Certificates: []tls.Certificate{cert}, RootCAs: authority}}
	return admin{c, &http.Client{Transport: transport, Timeout: patience}}
}

func (a admin) open(method, path, body string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(a.t.Context(), method, a.server+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := a.client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		text, _ := io.ReadAll(resp.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, bytes.TrimSpace(text))
	}
	return resp.Body, nil
}

func (a admin) try(method, path, body string) error {
	answer, err := a.open(method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	_, err = io.Copy(io.Discard, answer)
	return err
}

func (a admin) call(method, path, body string) { check(a.t, a.try(method, path, body)) }

func (a admin) createAll(path string, objects []string) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, object := range objects {
		group.Go(func() error { return a.try(http.MethodPost, path, object) })
	}
	check(a.t, group.Wait())
}

// timeBindings returns so many bindings, and their rate from the first to the last.
func (a admin) timeBindings(count int, start func()) (bindings map[binding]bool, rate float64) {
	stream, err := a.open(http.MethodGet, "namespaces/default/pods?watch=true&fieldSelector=spec.nodeName!%3D", "")
	check(a.t, err)
	defer stream.Close()
	start()
	var first time.Time
	bindings = map[binding]bool{}
	for events := json.NewDecoder(stream); len(bindings) < count; {
		var event struct {
			Object struct {
				Metadata struct{ Name string }
				Spec     struct{ NodeName string }
			}
		}
		check(a.t, events.Decode(&event))
		if first.IsZero() {
			first = time.Now()
		}
		bindings[binding{event.Object.Metadata.Name, event.Object.Spec.NodeName}] = true
	}
	return bindings, float64(count-1) / time.Since(first).Seconds()
}
