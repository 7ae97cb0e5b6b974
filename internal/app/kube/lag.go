package kube

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// kube-scheduler can be ahead of the extender. It has watches of its own, and it counts
// a pod as bound before the API server does. These waits let the extender catch up.

const (
	// longestLag bounds the wait for an object or a binding that kube-scheduler is known to have.
	longestLag = time.Second
	// usualLag is the wait for an update that it may have.
	usualLag = 5 * time.Millisecond
	// A pod that is not bound so long after it passed the filter is no longer waited for.
	bindingTime = 10 * time.Second
)

type placedPod struct {
	uid types.UID
	at  time.Time
}

// notePlaced records that kube-scheduler is about to bind a pod.
func (c *cluster) notePlaced(p *pod) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.listed() {
		c.forgetBound()
		c.placed = append(c.placed, placedPod{p.UID, time.Now()})
	}
}

// forgetBound needs the lock.
func (c *cluster) forgetBound() {
	now := time.Now()
	c.placed = slices.DeleteFunc(c.placed, func(p placedPod) bool {
		_, bound := c.pods[p.uid]
		return bound || now.Sub(p.at) > bindingTime
	})
}

// awaitEarlier waits for the pod's namespace and, if what is free matters, for the bindings of the
// pods before it. Otherwise each pod of a burst would see the room that the others have just taken.
func (c *cluster) awaitEarlier(ctx context.Context, p *pod) {
	readsFree := mayReadFree(&p.ObjectMeta) || locked(c, func() bool { return c.freeReaders > 0 })
	c.await(ctx, longestLag, func() bool {
		if readsFree {
			c.forgetBound()
			if slices.ContainsFunc(c.placed, func(other placedPod) bool { return other.uid != p.UID }) {
				return false
			}
		}
		_, seen := c.namespaces[p.Namespace]
		return seen || !c.listed()
	})
	if readsFree {
		c.change(func() { c.placed = nil }) // so that a pod that is never bound delays only one other
	}
}

// awaitNews is for a pod that no node takes, as kube-scheduler may not try it again for minutes.
// It reports whether anything has changed since the nodes were looked at.
func (c *cluster) awaitNews(ctx context.Context, nodes candidates) (changed bool) {
	limit := usualLag
	if len(nodes.unseen) > 0 {
		limit = longestLag
	}
	c.await(ctx, limit, func() bool {
		c.updateIndex()
		changed = c.index.pool.View() != nodes.view
		return len(nodes.unseen) > 0 && !slices.ContainsFunc(nodes.unseen, func(name string) bool { return !c.sees(name) })
	})
	return changed
}
