package kube

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A cluster is what the extender knows of the nodes, the bound pods and the namespaces.
// It is safe for any number of goroutines.
type cluster struct {
	mutex sync.Mutex
	// changed is closed at the next change. It is nil while no one waits for that.
	changed chan struct{}
	feeds   [feedCount]feedState

	nodes map[string]*nodeAd
	// freeReaders counts the nodes whose expressions may read what is free.
	freeReaders int
	pods        map[types.UID]boundPod
	// used is what each node's pods ask for in all. A node may be missing from nodes.
	used       map[string]amounts
	namespaces map[string]classad.Attribute

	// index has every node. Those in outdated are put there again before it is next read.
	index    nodePool
	outdated map[string]bool
	// placed lists the pods that have lately passed the filter, the oldest first.
	placed []placedPod
}

type boundPod struct {
	node string
	uses amounts
}

// A feed is one kind of object that is listed and then watched.
type feed int

const (
	nodeFeed feed = iota
	podFeed
	namespaceFeed
	feedCount
)

// resource is the name of the feed's objects in the API.
func (f feed) resource() string { return [...]string{"nodes", "pods", "namespaces"}[f] }

type feedState struct{ listed, watching bool }

func newCluster() *cluster {
	return &cluster{
		nodes: map[string]*nodeAd{}, pods: map[types.UID]boundPod{}, used: map[string]amounts{},
		namespaces: map[string]classad.Attribute{}, index: newNodePool(), outdated: map[string]bool{},
	}
}

// change makes a change under the lock, and wakes those who wait for one.
func (c *cluster) change(do func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	do()
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// locked returns what a function reads of a cluster.
func locked[T any](c *cluster, read func() T) T {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return read()
}

// await waits, for at most a limit, until a condition holds. It tests that under the lock.
func (c *cluster) await(ctx context.Context, limit time.Duration, holds func() bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for !holds() && ctx.Err() == nil {
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed := c.changed
		c.mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		c.mutex.Lock()
	}
}

// The methods from here to the next such comment need the lock.

// listed reports whether the whole cluster has been read once.
func (c *cluster) listed() bool {
	return c.feeds[nodeFeed].listed && c.feeds[podFeed].listed && c.feeds[namespaceFeed].listed
}

// watching reports whether changes to the cluster are arriving.
func (c *cluster) watching() bool {
	return c.feeds[nodeFeed].watching && c.feeds[podFeed].watching && c.feeds[namespaceFeed].watching
}

func (c *cluster) putNode(n *node) {
	c.removeNode(n)
	c.nodes[n.Name] = newNodeAd(n)
	if c.nodes[n.Name].readsFree {
		c.freeReaders++
	}
}

func (c *cluster) removeNode(n *node) {
	if old := c.nodes[n.Name]; old != nil && old.readsFree {
		c.freeReaders--
	}
	delete(c.nodes, n.Name)
	c.outdate(n.Name)
}

func (c *cluster) clearNodes() {
	for name := range c.nodes {
		c.outdate(name)
	}
	clear(c.nodes)
	c.freeReaders = 0
}

func (c *cluster) putPod(p *pod) {
	c.removePod(p)
	bound := boundPod{p.Spec.NodeName, p.requests().add(onePod)}
	c.pods[p.UID] = bound
	if c.used[bound.node] == nil {
		c.used[bound.node] = amounts{}
	}
	c.used[bound.node].add(bound.uses)
	c.outdate(bound.node)
}

func (c *cluster) removePod(p *pod) {
	bound, found := c.pods[p.UID]
	if !found {
		return
	}
	delete(c.pods, p.UID)
	left := c.used[bound.node].subtract(bound.uses)
	if left["pods"].Equal(noPods) {
		delete(c.used, bound.node)
	}
	c.outdate(bound.node)
}

func (c *cluster) clearPods() {
	for name := range c.used {
		c.outdate(name)
	}
	clear(c.pods)
	clear(c.used)
}

func (c *cluster) putNamespace(n *namespace)    { c.namespaces[n.Name] = namespaceLabels(n) }
func (c *cluster) removeNamespace(n *namespace) { delete(c.namespaces, n.Name) }
func (c *cluster) clearNamespaces()             { clear(c.namespaces) }

func (c *cluster) outdate(node string) { c.outdated[node] = true }

// usedOn returns a copy of what a node's pods ask for, or nil if that is not known.
func (c *cluster) usedOn(node string) amounts {
	if !c.listed() {
		return nil
	}
	used := amounts{}
	maps.Copy(used, c.used[node])
	return used
}

// updateIndex is left until a call needs it, so that many changes to one node cost as much as one.
func (c *cluster) updateIndex() {
	if !c.listed() {
		return
	}
	for name := range c.outdated {
		if n := c.nodes[name]; n != nil {
			c.index.put(name, n, c.usedOn(name))
		} else {
			c.index.remove(name)
		}
	}
	clear(c.outdated)
}

// sees reports whether a node's ad is known, with what is free on it.
func (c *cluster) sees(node string) bool { return c.nodes[node] != nil && c.listed() }

func (c *cluster) withUnseen(nodes candidates) candidates {
	for _, name := range nodes.names {
		if !c.sees(name) {
			nodes.unseen = append(nodes.unseen, name)
		}
	}
	return nodes
}

// The methods below take the lock.

// named returns nodes from the live index.
func (c *cluster) named(names []string) candidates {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.updateIndex()
	return c.withUnseen(c.index.candidates(names))
}

// sent returns nodes that came whole, in a pool of their own.
func (c *cluster) sent(nodes []sentNode) candidates {
	pool, names := newNodePool(), make([]string, len(nodes))
	for i := range nodes {
		n := &nodes[i].node
		names[i] = n.Name
		pool.put(n.Name, newNodeAd(n), locked(c, func() amounts { return c.usedOn(n.Name) }))
	}
	return pool.candidates(names)
}

// vacated returns nodes as they would be without some of their pods, in a pool of their own.
func (c *cluster) vacated(victims map[string][]types.UID) candidates {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	pool, names := newNodePool(), make([]string, 0, len(victims))
	for name, uids := range victims {
		names = append(names, name)
		if !c.sees(name) {
			continue
		}
		used := c.usedOn(name)
		for _, uid := range uids {
			if bound := c.pods[uid]; bound.node == name {
				used.subtract(bound.uses)
			}
		}
		pool.put(name, c.nodes[name], used)
	}
	return c.withUnseen(pool.candidates(names))
}

// setAside keeps costly nodes out of the index until their next update, so that they do not slow every pod.
func (c *cluster) setAside(found *matchmaker.View, costly []matchmaker.SetAside) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, s := range costly {
		name := s.ID.Name
		if !c.outdated[name] && c.index.pool.Remaining(name) == found.Remaining(name) {
			c.nodes[name].fault = setAside(name, s.Reason)
			c.outdate(name)
		}
	}
}

var errUnseenNamespace = errors.New("namespace has not been seen by the extender yet")

// podAd returns a pod's ad, with its namespace's labels once the cluster has been read.
func (c *cluster) podAd(p *pod) (*classad.Ad, error) {
	ad, err := p.ad()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err != nil || !c.listed() {
		return ad, err
	}
	labels, seen := c.namespaces[p.Namespace]
	if !seen {
		return nil, errUnseenNamespace
	}
	return ad.With(labels), nil
}
