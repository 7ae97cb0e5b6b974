// Package localetcd runs real etcd members on loopback, for tests and for trying
// replicas out. It builds the server that tools/etcd pins, so it needs the source tree.
// To try another version, name its program in SYMMATCH_TEST_ETCD.
package localetcd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// patience allows for a machine that is busy with other tests.
const patience = 2 * time.Minute

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SYMMATCH_TEST_ETCD"); path != "" {
		return path, nil
	}
	module, err := goCommand("env", "GOMOD")
	if err != nil {
		return "", err
	}
	return goCommand("tool", "-modfile", filepath.Join(filepath.Dir(module), "tools", "etcd", "go.mod"), "-n", "go.etcd.io/etcd/server/v3")
})

func goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

var givenOut sync.Map

// FreeAddress returns an address on loopback. Its port is below those that the system
// gives to connections, so it is likely to stay free while its server restarts.
func FreeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", 15000+rand.IntN(15000))
		if _, again := givenOut.LoadOrStore(address, true); again {
			continue
		}
		var l net.Listener
		if l, err = net.Listen("tcp", address); err == nil {
			return address, l.Close()
		}
	}
	return "", fmt.Errorf("found no free port: %w", err)
}

// A Member is one etcd process.
type Member struct {
	// Address is where clients connect.
	Address string
	// peerAddress is where it listens for the others, and peerURL where they connect.
	peerAddress, peerURL string
	args                 []string
	log                  string
	cmd                  *exec.Cmd
	exited               chan struct{}
}

// A Cluster is its members.
type Cluster []*Member

// Start runs a new cluster with its data and logs in a folder, and waits until it
// serves. Flags are passed to each member. With --cert-file, clients must use TLS.
func Start(ctx context.Context, dir string, members int, flags ...string) (Cluster, error) {
	return start(ctx, dir, members, nil, flags)
}

// start sends what members say to each other through a network, unless that is nil.
func start(ctx context.Context, dir string, members int, network *Network, flags []string) (Cluster, error) {
	scheme := "http://"
	if strings.Contains(strings.Join(flags, " "), "--cert-file") {
		scheme = "https://"
	}
	var cluster Cluster
	var peers []string
	for i := range members {
		client, err1 := FreeAddress()
		peer, err2 := FreeAddress()
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		name, peerURL := fmt.Sprint("etcd-", i+1), "http://"+peer
		if network != nil {
			peerURL = "http://" + network.listeners[i].Addr().String()
		}
		peers = append(peers, name+"="+peerURL)
		cluster = append(cluster, &Member{Address: client, peerAddress: peer, peerURL: peerURL, log: filepath.Join(dir, name+".log"), args: append([]string{
			"--name", name, "--data-dir", filepath.Join(dir, name), "--auto-compaction-retention=5m",
			"--listen-client-urls", scheme + client, "--advertise-client-urls", scheme + client,
			"--listen-peer-urls", "http://" + peer, "--initial-advertise-peer-urls", peerURL,
		}, flags...)})
	}
	if network != nil {
		network.connect(cluster)
	}
	var err error
	for _, m := range cluster {
		m.args = append(m.args, "--initial-cluster", strings.Join(peers, ","))
		err = errors.Join(err, m.Start())
	}
	if err == nil {
		err = cluster.Await(ctx)
	}
	if err != nil {
		cluster.Kill()
		return nil, err
	}
	return cluster, nil
}

// Await waits until every member serves.
func (c Cluster) Await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, m := range c {
		if err := m.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Start runs a member again after Kill. It does not wait for it.
func (m *Member) Start() error {
	path, err := binary()
	if err != nil {
		return err
	}
	log, err := os.Create(m.log)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := exec.Command(path, m.args...), make(chan struct{})
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	m.cmd, m.exited = cmd, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait() // its log has the cause
	}()
	return nil
}

func (m *Member) await(ctx context.Context) error {
	for {
		log, err := os.ReadFile(m.log)
		if err != nil || strings.Contains(string(log), "ready to serve client requests") {
			return err
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-m.exited:
			log, _ = os.ReadFile(m.log)
		case <-ctx.Done():
		}
		return fmt.Errorf("etcd did not start. Its log ends:\n%s", log[max(0, len(log)-2000):])
	}
}

// Signal sends the member a signal, such as SIGSTOP to freeze it.
func (m *Member) Signal(s os.Signal) error { return m.cmd.Process.Signal(s) }

// Kill is kill -9.
func (m *Member) Kill() {
	if m.cmd != nil {
		_ = m.cmd.Process.Kill() // it may have exited
		<-m.exited
	}
}

// Kill ends every member.
func (c Cluster) Kill() {
	for _, m := range c {
		m.Kill()
	}
}

// Addresses returns where clients connect.
func (c Cluster) Addresses() []string {
	var addresses []string
	for _, m := range c {
		addresses = append(addresses, m.Address)
	}
	return addresses
}
