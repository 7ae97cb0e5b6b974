package kube

import (
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// A nodePool holds nodes as resources. It never has a request or a claim.
type nodePool struct {
	pool *matchmaker.Pool
	// faults says, by node, why it is left out of the pool.
	faults map[string]string
}

func newNodePool() nodePool {
	pool, _ := matchmaker.New(matchmaker.Config{}) // the zero config is valid
	return nodePool{pool, map[string]string{}}
}

// A nodeAd is a node's own ad, without what is free on it, or else the reason that it has none.
type nodeAd struct {
	ad          *classad.Ad
	fault       string
	allocatable amounts
	readsFree   bool
}

func newNodeAd(n *node) *nodeAd {
	ad, err := n.ad()
	if err != nil {
		return &nodeAd{fault: "node " + n.Name + "'s " + err.Error()}
	}
	return &nodeAd{ad: ad, allocatable: n.Status.Allocatable, readsFree: mayReadFree(&n.ObjectMeta)}
}

func setAside(name, reason string) string { return "node " + name + " is set aside: " + reason }

// put adds or replaces a node. If used is nil, what is free on the node is unknown.
func (p nodePool) put(name string, n *nodeAd, used amounts) {
	fault := n.fault
	if fault == "" {
		ad := n.ad
		if used != nil {
			ad = withFree(ad, n.allocatable, used)
		}
		if _, err := p.pool.Advertise(time.Now(), matchmaker.Advert{ID: resourceID(name), Ad: ad}); err != nil {
			fault = setAside(name, err.Error())
		}
	}
	if fault == "" {
		delete(p.faults, name)
		return
	}
	p.remove(name)
	p.faults[name] = fault
}

func (p nodePool) remove(name string) {
	delete(p.faults, name)
	_, _ = p.pool.Withdraw(time.Now(), resourceID(name)) // it fails only if the node is not there
}

func resourceID(name string) matchmaker.ID {
	return matchmaker.ID{Kind: matchmaker.Resource, Name: name}
}

// candidates are the nodes that one call asks about, as they are at one moment.
type candidates struct {
	names []string
	view  *matchmaker.View
	// faults says why some of them are not in the view, and unseen lists the others that are not.
	faults map[string]string
	unseen []string
}

func (p nodePool) candidates(names []string) candidates {
	c := candidates{names: names, view: p.pool.View(), faults: map[string]string{}}
	for _, name := range names {
		if fault, found := p.faults[name]; found {
			c.faults[name] = fault
		}
	}
	return c
}
