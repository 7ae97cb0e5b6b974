package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/demo"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/web"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A ui is one run of the ui command.
type ui struct {
	cmd      *cobra.Command
	output   string
	listener net.Listener
	log      *slog.Logger
}

func uiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the web page of a pool, and print its URL",
		Long: `Serve the web page of a pool on loopback, until interrupted, and print its URL.

On files it shows the pool after one negotiation, with the clock stopped. What you
do in the page changes only that copy. On a server, the page acts with your
credentials, for anyone on this machine who opens it.`,
		Example: `  negotiator ui --demo
  negotiator ui --resources slots.ads --requests jobs.ads --config policy.yaml`,
		Args: onlyFlags,
	}
	pool, output := addPoolFlags(cmd).withRequests().withConfig().withAccounts(), addOutputFlag(cmd)
	pool.onlyOnFiles = append(pool.onlyOnFiles, "requests", "now")
	address := cmd.Flags().String("listen", "127.0.0.1:0", "the loopback `address` to serve on; port 0 is any that is free")
	isDemo := cmd.Flags().Bool("demo", false, "show an invented GPU cluster, in which jobs come and go")
	for _, flag := range append([]string{"resources", "server"}, pool.onlyOnFiles...) {
		cmd.MarkFlagsMutuallyExclusive("demo", flag)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := listenOnLoopback(*address)
		if err != nil {
			return err
		}
		defer listener.Close()
		u := &ui{cmd, *output, listener, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))}
		if *isDemo {
			return u.showDemo()
		}
		return pool.use(func(p backend.Pool) error {
			if local, onFiles := p.(*backend.Local); onFiles {
				return u.showFiles(local)
			}
			return u.showServer(p.(*backend.Remote).Client)
		})
	}
	return cmd
}

func listenOnLoopback(address string) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; give one such as 127.0.0.1:7621", err)
	}
	if !wire.IsLoopback(host) {
		return nil, fmt.Errorf("--listen: other machines can reach %s, and this page has no sign-in; use 127.0.0.1, or the page of matchmaker --http", address)
	}
	return net.Listen("tcp", address)
}

// untilInterrupted is called once the files are read, so that an interrupt before then ends the program at once.
func (u *ui) untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(u.cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func (u *ui) showFiles(local *backend.Local) (err error) {
	local.Now = local.Now.Truncate(time.Second)
	seed := server.Seed{StoppedAt: local.Now}
	if seed.Policy, seed.Snapshot, err = local.Negotiated(u.cmd.Context()); err != nil {
		return err
	}
	*local = backend.Local{} // the server makes a pool of its own
	ctx, stop := u.untilInterrupted()
	defer stop()
	options := web.Options{Source: "files", StoppedAt: seed.StoppedAt}
	return server.Embed(ctx, seed, u.log, func(conn grpc.ClientConnInterface) error {
		options.API = web.APIOver(conn)
		return u.serve(ctx, options)
	})
}

func (u *ui) showDemo() error {
	ctx, stop := u.untilInterrupted()
	defer stop()
	return server.Embed(ctx, server.Seed{Policy: demo.Policy()}, u.log, func(conn grpc.ClientConnInterface) error {
		api := web.APIOver(conn)
		cluster, err := demo.Start(ctx, api)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return cluster.Run(ctx) })
		group.Go(func() error { return u.serve(ctx, web.Options{API: api, Source: "demo"}) })
		return group.Wait()
	})
}

func (u *ui) showServer(c *client.Client) error {
	ctx, stop := u.untilInterrupted()
	defer stop()
	if _, err := c.Status(ctx, &pb.StatusRequest{}); err != nil {
		return err
	}
	return u.serve(ctx, web.Options{API: web.API{MatchmakerServiceClient: c, OperatorServiceClient: c}})
}

// serve prints the page's URL, and serves it until the context ends.
func (u *ui) serve(ctx context.Context, options web.Options) (err error) {
	options.AcceptsHost, options.Log = wire.IsLoopback, u.log
	site, routes := web.New(options), http.NewServeMux()
	routes.Handle(web.Root, site)
	routes.Handle("GET /{$}", http.RedirectHandler(web.Root, http.StatusSeeOther))
	httpServer := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, ErrorLog: slog.NewLogLogger(u.log.Handler(), slog.LevelWarn)}
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })() // Serve reports any fault of the listener
	go site.Run(ctx)

	url := "http://" + u.listener.Addr().String() + web.Root
	if u.output == outputJSON {
		err = writeJSON(u.cmd.OutOrStdout(), map[string]string{"url": url})
	} else {
		_, err = fmt.Fprintln(u.cmd.OutOrStdout(), url)
	}
	if err != nil {
		return err
	}
	if err := httpServer.Serve(u.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
