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
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A cluster is a control plane without kubelets, which the scheduler does not need.
type cluster struct {
	*shell
	api, scheduler *process
	// server and extender are URLs.
	server, extender string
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

// startCluster starts etcd and the API server. The file kubeconfig is an administrator's.
func startCluster(t *testing.T) *cluster {
	c := &cluster{shell: newShell(t)}
	c.selfSign("server", "servers")
	c.selfSign("client", "system:masters")

	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	c.start("etcd", "--data-dir", "etcd", "--unsafe-no-fsync", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer).await("ready to serve client requests")

	port := freePort(t)
	c.server = "https://127.0.0.1:" + port
	c.kubeconfig("kubeconfig", "{client-certificate: client.crt, client-key: client.key}")
	c.startAPI("kube-apiserver", "--etcd-servers", etcd,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--tls-cert-file", "server.crt", "--tls-private-key-file", "server.key", "--client-ca-file", "client.crt",
		"--service-account-issuer", c.server, "--service-account-key-file", "server.key", "--service-account-signing-key-file", "server.key",
		"--service-cluster-ip-range", "10.0.0.0/24", "--authorization-mode", "RBAC",
		// No controller is there to make service accounts, or to find nodes ready.
		"--disable-admission-plugins", "ServiceAccount,TaintNodesByCondition")
	return c
}

func (c *cluster) startAPI(args ...string) {
	c.api = c.start(args...)
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		c.api.until(path, func() bool {
			return c.command(c.t.Context(), "kubectl", "--kubeconfig", "kubeconfig", "--request-timeout", "10s", "get", "--raw", path).Run() == nil
		})
	}
}

func (c *cluster) kubeconfig(name, user string) string {
	return c.write(name, `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "`+c.server+`", certificate-authority: server.crt}}]
users: [{name: test, user: `+user+`}]
contexts: [{name: test, context: {cluster: test, user: test}}]`)
}

// deploy applies the manifests that we ship. No kubelet is there to run their pods.
func (c *cluster) deploy() {
	c.kubectl("apply", "--warnings-as-errors", "-k", filepath.Join(root, "deploy", "kubernetes"))
}

// account returns a kubeconfig for one of the manifests' service accounts.
func (c *cluster) account(name string) string {
	token := strings.TrimSpace(c.kubectl("create", "token", name, "--namespace", "symmatch"))
	return c.kubeconfig(name+".kubeconfig", "{token: "+token+"}")
}

// startExtender serves with mutual TLS.
func (c *cluster) startExtender(program string, flags ...string) *process {
	extender := c.start(append([]string{program, "extender", "--listen", "127.0.0.1:0",
		"--tls-cert", "server.crt", "--tls-key", "server.key", "--tls-client-ca", "client.crt"}, flags...)...)
	c.extender = "https://" + extender.await(`http=(\S+)\n`)[1]
	return extender
}

// startWatchingExtender has only the rights that the manifests give.
func (c *cluster) startWatchingExtender(flags ...string) *process {
	extender := c.startExtender("negotiator", append(flags, "--kubeconfig", c.account("extender"))...)
	extender.until("/readyz", func() bool { return c.command(c.t.Context(), c.probe("/readyz")...).Run() == nil })
	return extender
}

// probe returns a command that calls the extender as kubelet does, with no certificate.
func (c *cluster) probe(path string) []string {
	return []string{"curl", "--silent", "--fail", "--cacert", "server.crt", c.extender + path}
}

const clientTLS = "tlsConfig: {certFile: client.crt, keyFile: client.key, caFile: server.crt}"

// wholeNodesConfig is the scheduler config that we ship for an extender without access, with our addresses.
func (c *cluster) wholeNodesConfig() string {
	return replaced(c.t, read(c.t, example("kubernetes/scheduler.yaml")),
		"kubeconfig: /etc/kubernetes/scheduler.conf", "kubeconfig: kubeconfig",
		"urlPrefix: http://127.0.0.1:7620", "urlPrefix: "+c.extender+"\n    enableHTTPS: true\n    "+clientTLS)
}

// watchingConfig is the one in the manifests, likewise, with their service account.
func (c *cluster) watchingConfig() string {
	return replaced(c.t, read(c.t, filepath.Join(root, "deploy", "kubernetes", "config.yaml")),
		"leaderElection:", "clientConnection:\n  kubeconfig: "+c.account("scheduler")+"\nleaderElection:",
		"schedulerName: symmatch", "schedulerName: default-scheduler",
		"https://extender.symmatch.svc:7620", c.extender,
		"tlsConfig: {certFile: /tls/tls.crt, keyFile: /tls/tls.key, caFile: /tls/ca.crt}", clientTLS)
}

// replaced takes pairs of a part that the text must have, and what to put in its place.
func replaced(t *testing.T, text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		contains(t, text, pair[0])
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func (c *cluster) startScheduler(config string) {
	c.scheduler = c.start("kube-scheduler", "--config", c.write("scheduler.yaml", config), "--secure-port", "0", "--leader-elect=false")
}

func (c *cluster) create(manifests string) {
	c.t.Helper()
	c.kubectl("create", "--validate=false", "-f", c.write("manifests.yaml", manifests))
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
