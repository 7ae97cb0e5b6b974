package kube

import (
	"context"
	"log/slog"
	"sync"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// A store passes on to a cluster what a [cache.Reflector] finds in one feed.
type store[Object runtime.Object] struct {
	cluster     *cluster
	feed        feed
	put, remove func(Object)
	clear       func()
}

func (c *cluster) nodeStore() store[*node] {
	return store[*node]{c, nodeFeed, c.putNode, c.removeNode, c.clearNodes}
}

func (c *cluster) podStore() store[*pod] {
	return store[*pod]{c, podFeed, c.putPod, c.removePod, c.clearPods}
}

func (c *cluster) namespaceStore() store[*namespace] {
	return store[*namespace]{c, namespaceFeed, c.putNamespace, c.removeNamespace, c.clearNamespaces}
}

func (s store[Object]) Add(object any) error { return s.Update(object) }

func (s store[Object]) Update(object any) error {
	s.cluster.change(func() { s.put(object.(Object)) })
	return nil
}

func (s store[Object]) Delete(object any) error {
	s.cluster.change(func() { s.remove(object.(Object)) })
	return nil
}

// Replace is one change, so that no call finds a node missing while the nodes are listed again.
func (s store[Object]) Replace(objects []any, _ string) error {
	s.cluster.change(func() {
		s.clear()
		for _, object := range objects {
			s.put(object.(Object))
		}
		s.cluster.feeds[s.feed].listed = true
	})
	return nil
}

func (store[Object]) Resync() error { return nil }

// follow keeps a store up to date until the context ends. The reflector retries after every failure.
func (s store[Object]) follow(ctx context.Context, api *API, example Object) {
	setWatching := func(on bool) { s.cluster.change(func() { s.cluster.feeds[s.feed].watching = on }) }
	source := api.listWatch(s.feed)
	open := source.WatchFuncWithContext
	source.WatchFuncWithContext = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		w, err := open(ctx, options)
		if err != nil {
			return nil, err
		}
		setWatching(true)
		return observedWatch{w, sync.OnceFunc(func() { setWatching(false) })}, nil
	}
	name := s.feed.resource()
	cache.NewReflectorWithOptions(source, example, s, cache.ReflectorOptions{Name: name, TypeDescription: name}).RunWithContext(ctx)
}

// An observedWatch tells when the reflector is done with it.
type observedWatch struct {
	watch.Interface
	stopped func()
}

func (w observedWatch) Stop() {
	w.stopped()
	w.Interface.Stop()
}

// follow keeps the cluster up to date until the context ends.
func (c *cluster) follow(ctx context.Context, api *API, log *slog.Logger) {
	ctx = logr.NewContextWithSlogLogger(ctx, log)
	var feeds sync.WaitGroup
	feeds.Go(func() { c.nodeStore().follow(ctx, api, &node{}) })
	feeds.Go(func() { c.podStore().follow(ctx, api, &pod{}) })
	feeds.Go(func() { c.namespaceStore().follow(ctx, api, &namespace{}) })
	feeds.Wait()
}
