//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"testing"
)

func (c *cluster) createPod(name, annotations string) {
	c.t.Helper()
	c.kubectl("create", "--validate=false", "-f", c.write("pod.yaml", fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata: {name: %s, annotations: {%s}}
spec: {containers: [{name: main, image: busybox}]}`, name, annotations)))
}

func TestKubernetes(t *testing.T) {
	// With so many spare nodes, kube-scheduler would look at only some if left to itself.
	nodes := read(t, example("kubernetes/nodes.yaml"))
	for i := range 300 {
		nodes += fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: spare-%d, labels: {speed: "1.%03[1]d"}}
status: {allocatable: {cpu: 64, memory: 256Gi, pods: 110}}
`, i)
	}
	c := startCluster(t, newShell(t).write("nodes.yaml", nodes))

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

	curl := []string{"curl", "--silent", "--cacert", filepath.Join(c.dir, "server.crt"), c.extender + "/healthz"}
	contains(t, c.run(append(curl, "--cert", "client.crt", "--key", "client.key")...), "ok")
	if c.command(t.Context(), curl...).Run() == nil {
		t.Error("the extender answered a caller without a certificate")
	}
}
