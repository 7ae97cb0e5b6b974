//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (c *cluster) createPod(name, annotations string) {
	c.t.Helper()
	c.create(fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata: {name: %s, annotations: {%s}}
spec: {containers: [{name: main, image: busybox}]}`, name, annotations))
}

// exampleNodes has so many spare nodes that kube-scheduler would look at only some if left to itself.
func exampleNodes(t *testing.T) string {
	nodes := read(t, example("kubernetes/nodes.yaml"))
	for i := range 300 {
		nodes += fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: spare-%d, labels: {speed: "1.%03[1]d"}}
status: {allocatable: {cpu: 64, memory: 256Gi, pods: 110}}
`, i)
	}
	return nodes
}

// The extender without access to the cluster, and then with it.
func TestKubernetes(t *testing.T) {
	c := startCluster(t)
	// The nodes come first, so that the scheduler has them all before it sees a pod.
	c.create(exampleNodes(t))
	c.startExtender("negotiator")
	c.startScheduler(c.wholeNodesConfig())
	c.placesTheExamples()
	c.scheduler.kill()

	c.kubectl("delete", "pods,events", "--all", "--force", "--wait=false")
	c.kubectl("delete", "nodes", "alder", "birch", "cedar")
	c.create(read(t, example("kubernetes/nodes.yaml")))
	c.deploy()
	c.grantsTheLeast()
	extender := c.startWatchingExtender("--metrics-listen", "127.0.0.1:0")
	metrics := []string{"curl", "--silent", "--fail", "http://" + extender.await(`address=(\S+)\n`)[1] + "/metrics"}
	c.startScheduler(c.watchingConfig())
	c.placesTheExamples()
	c.explainsPods()
	c.seesWhatIsFreeAndNamespaces()
	c.preemptsOnlyWhereAccepted()
	c.outlivesTheAPIServer(metrics)
}

func (c *cluster) placesTheExamples() {
	t := c.t
	c.kubectl("create", "--validate=false", "-f", example("kubernetes/pods.yaml"))
	c.binds("train", "birch")
	c.binds("fold", "cedar") // though alder is nearly as fast, and far emptier
	t.Log(c.failure("assemble"))
	contains(t, c.failure("assemble"), "0/303 nodes are available", "symmatch: ", "other.Memory / other.Cpus >= 16384")

	c.createPod("refused", `symmatch/requirements: 'other.Name == "birch" && other.Cpus > 0'`)
	t.Log(c.failure("refused"))
	contains(t, c.failure("refused"), "the resource's", `"optics"`)

	// Bad annotations hold up no one else.
	c.kubectl("annotate", "node", "alder", "symmatch/requirements=Cpus = 4")
	c.createPod("typo", `symmatch/rank: "other.Cpus +"`)
	contains(t, c.failure("typo"), "the pod's annotation symmatch/rank is malformed")
	c.createPod("plain", "")
	if node := c.awaitOutput("get", "pod", "plain", "-o", "jsonpath={.spec.nodeName}"); node == "alder" || node == "birch" {
		t.Errorf("plain is bound to %s, which does not take it", node)
	}

	// A pod that waits is tried again when a node's annotation changes.
	c.kubectl("annotate", "node", "birch", "symmatch/requirements-")
	c.binds("refused", "birch")

	contains(t, c.run(c.probe("/healthz")...), "ok")
	const httpError = 22
	c.exits(httpError, append(c.probe("/filter"), "--data", `{"Pod":{},"Nodes":{}}`)...)
	c.run(append(c.probe("/filter"), "--data", `{"Pod":{},"Nodes":{}}`, "--cert", "client.crt", "--key", "client.key")...)
}

// grantsTheLeast compares the extender's rights with those of an account that was given none.
func (c *cluster) grantsTheLeast() {
	rights := func(account string) (lines []string) {
		for line := range strings.Lines(c.kubectl("auth", "can-i", "--list", "--as", "system:serviceaccount:symmatch:"+account)) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
		return lines
	}
	anyone := rights("nobody")
	got := slices.DeleteFunc(rights("extender"), func(line string) bool { return slices.Contains(anyone, line) })
	if want := []string{"namespaces [] [] [list watch]", "nodes [] [] [list watch]", "pods [] [] [list watch]"}; !slices.Equal(got, want) {
		c.t.Errorf("the extender may %q", got)
	}
}

func (c *cluster) explainsPods() {
	explain := func(status int, args ...string) string {
		return c.exits(status, append([]string{"negotiator", "explain", "--kubeconfig", "kubeconfig", "--pod"}, args...)...)
	}
	report := explain(1, "default/assemble")
	c.t.Log(report)
	contains(c.t, report, "default/assemble matches none of the 302 resources", "other.Memory / other.Cpus >= 8192")
	contains(c.t, explain(1, "default/assemble", "-o", "json"), `"suggestions"`)
	contains(c.t, explain(1, "default/assemble", "--resource", "cedar", "-o", "tsv"), "does not match cedar")
	contains(c.t, explain(1, "default/plain", "--resource", "alder"), "node alder's annotation symmatch/requirements is malformed")
	contains(c.t, explain(1, "default/typo"), "annotation symmatch/rank is malformed")
	contains(c.t, explain(0, "default/train"), "It is bound to birch.")
	explain(2, "default/missing")
	explain(2, "train")
}

// poolNode returns a node that only the pods of poolPod with the same pool can use.
func poolNode(name, pool string, cpus int, requirements string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: %s, labels: {pool: %s}, annotations: {symmatch/requirements: '%s'}}
spec: {taints: [{key: pool, effect: NoSchedule}]}
status: {allocatable: {cpu: %d, memory: 16Gi, pods: 110}}
`, name, pool, requirements, cpus)
}

// poolPod returns a pod with further fields in its metadata and its spec.
func poolPod(name, pool string, cpus int, metadata, spec string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {name: %s, %s}
spec: {nodeSelector: {pool: %s}, tolerations: [{key: pool, operator: Exists}], terminationGracePeriodSeconds: 0,
  containers: [{name: main, image: busybox, resources: {requests: {cpu: %d}}}], %s}
`, name, metadata, pool, cpus, spec)
}

func (c *cluster) seesWhatIsFreeAndNamespaces() {
	c.create(poolNode("reserve", "reserve", 8, `FreeCpus - other.RequestCpus >= 4 || other.NamespaceLabels["tier"] =?= "gold"`))
	// All wait at once, so the scheduler asks about each before the one before it is bound.
	c.scheduler.kill()
	for i := range 4 {
		c.create(poolPod(fmt.Sprint("burst-", i), "reserve", 2, "labels: {burst: 'yes'}", ""))
	}
	c.startScheduler(c.watchingConfig())
	c.scheduler.until("a verdict on each", func() bool {
		return len(strings.Fields(c.kubectl("get", "pods", "-l", "burst", "-o", "jsonpath={.items[*].status.conditions[0].status}"))) == 4
	})
	bound := func() int {
		return len(strings.Fields(c.kubectl("get", "pods", "-l", "burst", "-o", "jsonpath={.items[*].spec.nodeName}")))
	}
	if n := bound(); n != 2 {
		c.t.Errorf("%d pods are bound, but only 2 leave the reserve", n)
	}
	c.create("apiVersion: v1\nkind: Namespace\nmetadata: {name: gold, labels: {tier: gold}}\n" + poolPod("paid", "reserve", 4, "namespace: gold", ""))
	c.awaitOutput("get", "pod", "paid", "--namespace", "gold", "-o", "jsonpath={.spec.nodeName}")
}

func (c *cluster) preemptsOnlyWhereAccepted() {
	class := "---\napiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: p%d}\nvalue: %[1]d\n"
	c.create(fmt.Sprintf(class, 10) + fmt.Sprintf(class, 100))
	// Left to itself, kube-scheduler would evict the pod of the lowest priority, which is on the node that refuses.
	c.create(poolNode("refuses", "full", 4, "other.Priority < 100") + poolNode("accepts", "full", 4, "FreeCpus >= other.RequestCpus") +
		poolPod("lowest", "full", 4, "", "nodeName: refuses") + poolPod("low", "full", 4, "", "nodeName: accepts, priorityClassName: p10"))
	survivors := func() string { return c.kubectl("get", "pods", "low", "lowest", "--ignore-not-found", "-o", "name") }

	c.create(poolPod("fussy", "full", 4, "annotations: {symmatch/requirements: other.Cpus > 4}", "priorityClassName: p100"))
	c.failure("fussy")
	if got := survivors(); got != "pod/low\npod/lowest\n" {
		c.t.Errorf("for a pod that matches no node, evictions left %q", got)
	}
	c.create(poolPod("urgent", "full", 4, "", "priorityClassName: p100"))
	c.binds("urgent", "accepts")
	if got := survivors(); got != "pod/lowest\n" {
		c.t.Errorf("evictions left %q", got)
	}
}

func (c *cluster) outlivesTheAPIServer(metrics []string) {
	shows := func(series string, value int) {
		c.t.Helper()
		want := fmt.Sprintf("\nsymmatch_extender_%s %d\n", series, value)
		c.scheduler.until(want, func() bool { return strings.Contains(c.run(metrics...), want) })
	}
	nodes := strings.Fields(c.kubectl("get", "nodes", "-o", "jsonpath={.items[*].metadata.name}"))
	c.api.kill()
	shows("watching", 0)
	shows("nodes", len(nodes))

	c.startAPI(c.api.Args...)
	c.kubectl("delete", "node", "spare-0")
	c.create(poolNode("new-1", "new", 4, "true") + poolNode("new-2", "new", 4, "false") + poolPod("after", "new", 1, "", ""))
	c.binds("after", "new-1")
	shows("watching", 1)
	shows("nodes", len(nodes)+1)

	// Every node is still known by its name, but for the one that was deleted.
	names, err := json.Marshal(nodes)
	check(c.t, err)
	var answer struct{ FailedAndUnresolvableNodes map[string]string }
	check(c.t, json.Unmarshal([]byte(c.run(append(c.probe("/filter"), "--cert", "client.crt", "--key", "client.key",
		"--data", fmt.Sprintf(`{"Pod":{"metadata":{"namespace":"default"}},"NodeNames":%s}`, names))...)), &answer))
	for _, name := range nodes {
		if reason := answer.FailedAndUnresolvableNodes[name]; strings.Contains(reason, "not seen") != (name == "spare-0") {
			c.t.Errorf("%s has the reason %q", name, reason)
		}
	}
}
