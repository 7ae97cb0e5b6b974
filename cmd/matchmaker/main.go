// Command matchmaker is the Symmatch server.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "matchmaker:", err)
		os.Exit(2)
	}
}

func rootCommand() *cobra.Command {
	cfg := config.Default()
	root := &cobra.Command{
		Use:   "matchmaker",
		Short: "Keep a pool of resources and requests, and grant claims",
		Long: `Keep a pool of resources and requests, and grant claims as soon as they are possible.

Whatever the server acknowledges is on disk. A flag overrides the config file.
SIGHUP makes the server read that again.`,
		Example:           "  matchmaker --data /var/lib/symmatch --http 127.0.0.1:7619\n  matchmaker --config symmatch.yaml\n  matchmaker --etcd http://127.0.0.1:2379 --pool ci",
		Version:           server.Version(),
		Args:              cobra.NoArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			hangups := catchHangups()
			s, err := server.New(cmd.Context(), cfg, cfg.Log.Logger(os.Stderr))
			if err != nil {
				return err
			}
			go reloadOn(cmd.Context(), hangups, s)
			return s.Serve(cmd.Context())
		},
	}
	file := root.PersistentFlags().String("config", "", "the config `file`, in YAML")
	root.PersistentFlags().StringVar(&cfg.Data, "data", cfg.Data, "the `folder` that the pool is stored in")
	root.PersistentFlags().Var(endpoints{&cfg.Etcd.Endpoints}, "etcd", "be one of several replicas, with the pool in the etcd cluster at these `URLs`, with commas")
	root.PersistentFlags().StringVar(&cfg.Etcd.Pool, "pool", "", "the `name` of the pool in etcd (default \"default\")")
	root.MarkFlagsMutuallyExclusive("data", "etcd")
	flags := root.Flags()
	flags.StringVar(&cfg.Etcd.ReplicaAddress, "replica-address", "", "the `address` at which other replicas reach this one (default: --listen)")
	flags.StringVar(&cfg.Listen, "listen", cfg.Listen, "the `address` to serve gRPC on")
	flags.StringVar(&cfg.HTTP, "http", "", "the `address` to serve the web page, HTTP/JSON and metrics on (default: none)")
	flags.BoolVar(&cfg.Manual, "manual", false, "grant claims only when negotiate is called")
	flags.StringVar(&cfg.Order, "order", "", "which request is served next: fair or input (default: the policy's, or fair)")
	flags.BoolVar(&cfg.Insecure, "insecure", false, "listen beyond loopback even without TLS and authentication")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return loadUnderFlags(&cfg, *file, cmd.Flags()) }
	root.AddCommand(restoreCommand(&cfg))
	return root
}

// endpoints is a list that each use of its flag replaces.
type endpoints struct{ list *[]string }

func (e endpoints) String() string { return strings.Join(*e.list, ",") }
func (e endpoints) Type() string   { return "URLs" }

func (e endpoints) Set(text string) error {
	*e.list = strings.Split(text, ",")
	return nil
}

// loadUnderFlags reads the config file, and then sets again the flags that were given.
func loadUnderFlags(cfg *config.Config, file string, flags *pflag.FlagSet) (err error) {
	given := map[string]string{}
	flags.Visit(func(f *pflag.Flag) { given[f.Name] = f.Value.String() })
	// A shell variable that is not set must not start a server on some other pool.
	for _, name := range []string{"config", "data", "pool"} {
		if value, ok := given[name]; ok && value == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if file == "" {
		return nil
	}
	// The flags write to cfg, of which the server has its own copy.
	reread := func() (config.Config, error) {
		loaded, err := config.Load(file)
		if err != nil {
			return loaded, err
		}
		*cfg = loaded
		if _, embedded := given["data"]; embedded {
			cfg.Etcd = config.Etcd{}
		}
		for name, value := range given {
			if err := flags.Set(name, value); err != nil {
				return loaded, err
			}
			cfg.Overridden = append(cfg.Overridden, cmp.Or(keyOfFlag[name], name))
		}
		return *cfg, nil
	}
	_, err = reread()
	cfg.Reread = reread
	return err
}

// keyOfFlag has the flags whose keys have other names.
var keyOfFlag = map[string]string{"etcd": "etcd.endpoints", "pool": "etcd.pool", "replica-address": "etcd.replica_address", "order": "policy.order"}

func restoreCommand(cfg *config.Config) *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a new data folder, or a new pool in etcd, from a backup",
		Long: `Fill a new data folder, or a new pool in etcd, from a file that "negotiator backup" wrote.
A FILE of - is standard input.

The pool starts a new epoch, so every watch gets a snapshot.`,
		Example: "  matchmaker restore pool.backup --data /var/lib/symmatch",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			backup := os.Stdin
			if args[0] != "-" {
				if backup, err = os.Open(args[0]); err != nil {
					return err
				}
				defer backup.Close()
			}
			summary, err := server.Restore(cmd.Context(), *cfg, backup)
			if err == nil {
				_, err = fmt.Printf("restored to %s (%s)\n", cfg.Place(), summary)
			}
			return err
		},
	}
}
