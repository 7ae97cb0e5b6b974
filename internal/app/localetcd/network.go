package localetcd

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
)

// A Network carries what the members of a cluster say to each other, so that one can be
// cut off from the rest while its clients still reach it.
type Network struct {
	Cluster   Cluster
	listeners []net.Listener
	// gates[i][j] is on the connections to member i from member j. Those that do not
	// name their sender count as from member i.
	gates [][]sync.RWMutex
}

// StartOnNetwork is [Start] for a cluster that can be partitioned. Close it in the end.
func StartOnNetwork(ctx context.Context, dir string, members int, flags ...string) (_ *Network, err error) {
	n := &Network{}
	defer func() {
		if err != nil {
			err = errors.Join(err, n.Close())
		}
	}()
	for range members {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		n.listeners, n.gates = append(n.listeners, l), append(n.gates, make([]sync.RWMutex, members))
	}
	n.Cluster, err = start(ctx, dir, members, n, flags)
	return n, err
}

// Close ends every member.
func (n *Network) Close() (err error) {
	n.Cluster.Kill()
	for _, l := range n.listeners {
		err = errors.Join(err, l.Close())
	}
	return err
}

func (n *Network) connect(cluster Cluster) {
	for to, l := range n.listeners {
		go func() {
			for near, err := l.Accept(); err == nil; near, err = l.Accept() {
				go n.pass(cluster, near, to)
			}
		}()
	}
}

func (n *Network) pass(cluster Cluster, near net.Conn, to int) {
	defer near.Close()
	first := make([]byte, 4096)
	size, err := near.Read(first)
	if err != nil {
		return
	}
	// A member names itself in the header X-PeerURLs.
	from := slices.IndexFunc(cluster, func(m *Member) bool { return bytes.Contains(first[:size], []byte(": "+m.peerURL+"\r\n")) })
	if from < 0 {
		from = to
	}
	far, err := net.Dial("tcp", cluster[to].peerAddress)
	if err != nil {
		return
	}
	gate := &n.gates[to][from]
	gate.RLock()
	_, _ = far.Write(first[:size]) // if it fails, carry ends too
	gate.RUnlock()
	go carry(far, near, gate, 0)
	carry(near, far, gate, 0)
}

// Isolate holds up all that passes between one member and the others, until mend is called.
func (n *Network) Isolate(member int) (mend func()) {
	gates := []*sync.RWMutex{&n.gates[member][member]}
	for other := range n.gates {
		if other != member {
			gates = append(gates, &n.gates[member][other], &n.gates[other][member])
		}
	}
	for _, gate := range gates {
		gate.Lock()
	}
	return sync.OnceFunc(func() {
		for _, gate := range gates {
			gate.Unlock()
		}
	})
}
