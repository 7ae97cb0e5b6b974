//go:build integration

package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"
)

// A cluster is a control plane without kubelets, which the scheduler does not need.
type cluster struct {
	*shell
	scheduler *process
	extender  string
}

// selfSign writes name.crt and name.key: a certificate for loopback that is its own authority.
func (s *shell) selfSign(name, group string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(s.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name, Organization: []string{group}}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(s.t, err)
	private, err := x509.MarshalECPrivateKey(key)
	check(s.t, err)
	s.write(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})))
	s.write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})))
}

// startCluster uses the scheduler config that we ship, with its own addresses and mutual TLS.
func startCluster(t *testing.T, nodes string) *cluster {
	c := &cluster{shell: newShell(t)}
	c.selfSign("server", "servers")
	c.selfSign("client", "system:masters")

	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	c.start("etcd", "--data-dir", "etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer).await("ready to serve client requests")

	port := freePort(t)
	api := c.start("kube-apiserver", "--etcd-servers", etcd,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--tls-cert-file", "server.crt", "--tls-private-key-file", "server.key", "--client-ca-file", "client.crt",
		"--service-account-issuer", "https://127.0.0.1:"+port, "--service-account-key-file", "server.key", "--service-account-signing-key-file", "server.key",
		"--service-cluster-ip-range", "10.0.0.0/24", "--authorization-mode", "RBAC",
		// No controller is there to make service accounts, or to find nodes ready.
		"--disable-admission-plugins", "ServiceAccount,TaintNodesByCondition")
	kubeconfig := c.write("kubeconfig", `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:`+port+`", certificate-authority: server.crt}}]
users: [{name: test, user: {client-certificate: client.crt, client-key: client.key}}]
contexts: [{name: test, context: {cluster: test, user: test}}]`)
	api.until("the default namespace", func() bool {
		return c.command(t.Context(), "kubectl", "--kubeconfig", kubeconfig, "--request-timeout", "10s", "get", "--raw", "/api/v1/namespaces/default").Run() == nil
	})

	c.extender = "https://" + c.start("negotiator", "extender", "--listen", "127.0.0.1:0",
		"--tls-cert", "server.crt", "--tls-key", "server.key", "--tls-client-ca", "client.crt").await(`http=(\S+)\n`)[1]
	config := read(t, example("kubernetes/scheduler.yaml"))
	for shipped, ours := range map[string]string{
		"kubeconfig: /etc/kubernetes/scheduler.conf": "kubeconfig: " + kubeconfig,
		"urlPrefix: http://127.0.0.1:7620": fmt.Sprintf(`urlPrefix: %s
    enableHTTPS: true
    tlsConfig: {certFile: client.crt, keyFile: client.key, caFile: server.crt}`, c.extender),
	} {
		contains(t, config, shipped)
		config = strings.Replace(config, shipped, ours, 1)
	}
	// The nodes come first, so that the scheduler has them all before it sees a pod.
	c.kubectl("create", "--validate=false", "-f", nodes)
	c.scheduler = c.start("kube-scheduler", "--config", c.write("scheduler.yaml", config), "--secure-port", "0", "--leader-elect=false")
	return c
}

func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	return c.run(append([]string{"kubectl", "--kubeconfig", "kubeconfig"}, args...)...)
}

// awaitOutput returns the first output that kubectl has.
func (c *cluster) awaitOutput(args ...string) (out string) {
	c.t.Helper()
	c.scheduler.until(fmt.Sprint(args), func() bool {
		out = c.kubectl(args...)
		return out != ""
	})
	return out
}

func (c *cluster) binds(pod, node string) {
	c.t.Helper()
	if got := c.awaitOutput("get", "pod", pod, "-o", "jsonpath={.spec.nodeName}"); got != node {
		c.t.Errorf("%s is bound to %s, want %s", pod, got, node)
	}
}

// failure returns the events that say why a pod is not bound.
func (c *cluster) failure(pod string) string {
	c.t.Helper()
	return c.awaitOutput("get", "events", "--field-selector", "reason=FailedScheduling,involvedObject.name="+pod, "-o", "jsonpath={.items[*].message}")
}
