package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/symmatch/symmatch/internal/app/kube"
)

func extenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extender",
		Short: "Filter and rank nodes for Kubernetes' scheduler",
		Long: `Filter and rank nodes for Kubernetes' scheduler, until interrupted.

Pods and nodes give their conditions and preferences in the annotations
symmatch/requirements and symmatch/rank. No matchmaker is needed.

With --kubeconfig, or in a pod, it watches the cluster. It is then far quicker, knows
what is free on each node, and takes part in preemption. Otherwise it must be sent
whole nodes. An address beyond loopback needs mutual TLS.`,
		Example: `  negotiator extender --kubeconfig ~/.kube/config
  negotiator extender --listen :7620 --tls-cert extender.crt --tls-key extender.key --tls-client-ca ca.crt`,
		Args: takes(0, 0),
	}
	var endpoint kube.Endpoint
	cmd.Flags().StringVar(&endpoint.Address, "listen", "127.0.0.1:7620", "the `address` to serve on")
	cmd.Flags().StringVar(&endpoint.Cert, "tls-cert", "", "the extender's certificate, as a PEM `file`")
	cmd.Flags().StringVar(&endpoint.Key, "tls-key", "", "its key, as a PEM `file`")
	cmd.Flags().StringVar(&endpoint.ClientCA, "tls-client-ca", "", "the authorities whose client certificates are accepted, as a PEM `file`")
	kubeconfig := cmd.Flags().String("kubeconfig", "", "the `file` that says how to reach the cluster")
	monitoring := cmd.Flags().String("metrics-listen", "", "a further `address`, for only /metrics, /healthz and /readyz over plain HTTP")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		api, err := extenderAccess(*kubeconfig)
		if err != nil {
			return err
		}
		return serveExtender(ctx, api, endpoint, *monitoring, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	}
	return cmd
}

// extenderAccess leaves ~/.kube/config alone, as that may well be for another cluster.
func extenderAccess(kubeconfig string) (*kube.API, error) {
	if kubeconfig == "" {
		return kube.InCluster()
	}
	return kube.Connect(kubeconfig)
}

func serveExtender(ctx context.Context, api *kube.API, endpoint kube.Endpoint, monitoring string, log *slog.Logger) error {
	listener, err := endpoint.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	extender := kube.New(api, log)
	group, ctx := errgroup.WithContext(ctx)
	if monitoring != "" {
		plain, err := net.Listen("tcp", monitoring)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		log.Info("serving probes and metrics", "address", plain.Addr())
		group.Go(func() error { return kube.Serve(ctx, plain, extender.Monitoring(), log) })
	}
	log.Info("serving", "http", listener.Addr())
	group.Go(func() error { return kube.Serve(ctx, listener, extender.Handler(), log) })
	extender.Watch(ctx)
	return group.Wait()
}
