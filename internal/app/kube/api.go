package kube

import (
	"errors"
	"fmt"
	"io/fs"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

// An API is a client of a cluster's API server, which only reads.
type API struct {
	client *rest.RESTClient
	// Host is the server's URL.
	Host string
}

// Connect returns a client for a kubeconfig file. With none, it looks where kubectl does.
func Connect(kubeconfig string) (*API, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{}).ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no cluster is configured: give --kubeconfig a file with a current-context")
	case err != nil:
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return newAPI(config)
}

// InCluster returns a client with the service account of the pod that this process is in.
// It is nil outside a pod, or in one that has no token.
func InCluster() (*API, error) {
	config, err := rest.InClusterConfig()
	switch {
	case errors.Is(err, rest.ErrNotInCluster), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return newAPI(config)
}

func newAPI(config *rest.Config) (*API, error) {
	core := schema.GroupVersion{Version: "v1"}
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, core)
	for kind, object := range map[string]runtime.Object{
		"Node": &node{}, "NodeList": &list[node]{},
		"Pod": &pod{}, "PodList": &list[pod]{},
		"Namespace": &namespace{}, "NamespaceList": &list[namespace]{},
	} {
		scheme.AddKnownTypeWithName(core.WithKind(kind), object)
	}
	config.APIPath, config.GroupVersion = "/api", &core
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent = "symmatch-negotiator"
	config.QPS = 50 // at the default of 5, the pages of 150,000 pods would take a minute
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("the client of %s: %w", config.Host, err)
	}
	return &API{client, config.Host}, nil
}

// listWatch reads all of a feed's objects. Of the pods, those are the ones that take up room on a node.
func (a *API) listWatch(f feed) *cache.ListWatch {
	return cache.NewFilteredListWatchFromClient(a.client, f.resource(), metav1.NamespaceAll, func(o *metav1.ListOptions) {
		if f == podFeed {
			o.FieldSelector = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"
		}
		// At version 0 the server may give an old state, and gives it in one piece however large.
		if !o.Watch && o.ResourceVersion == "0" {
			o.ResourceVersion = ""
		}
	})
}
