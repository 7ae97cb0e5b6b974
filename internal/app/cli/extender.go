package cli

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/internal/app/kube"
)

func extenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extender",
		Short: "Filter and rank nodes for Kubernetes' scheduler",
		Long: `Filter and rank nodes for Kubernetes' scheduler, until interrupted.

Pods and nodes give their conditions and preferences in the annotations
symmatch/requirements and symmatch/rank. No matchmaker is needed.
An address beyond loopback needs mutual TLS.`,
		Example: `  negotiator extender
  negotiator extender --listen :7620 --tls-cert extender.crt --tls-key extender.key --tls-client-ca ca.crt`,
		Args: takes(0, 0),
	}
	var endpoint kube.Endpoint
	cmd.Flags().StringVar(&endpoint.Address, "listen", "127.0.0.1:7620", "the `address` to serve on")
	cmd.Flags().StringVar(&endpoint.Cert, "tls-cert", "", "the extender's certificate, as a PEM `file`")
	cmd.Flags().StringVar(&endpoint.Key, "tls-key", "", "its key, as a PEM `file`")
	cmd.Flags().StringVar(&endpoint.ClientCA, "tls-client-ca", "", "the authorities whose client certificates are accepted, as a PEM `file`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		listener, err := endpoint.Listen()
		if err != nil {
			return err
		}
		return kube.Serve(ctx, listener, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	}
	return cmd
}
