package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
)

const defaultServer = "127.0.0.1:7618"

// serverFlags say how to reach a server.
type serverFlags struct {
	address, tokenFile, ca, cert, key string
	tls, insecure                     bool
	retryFor                          time.Duration
	given                             func(flag string) bool
}

// addServerFlags adds --server and the flags for credentials.
func addServerFlags(cmd *cobra.Command) *serverFlags {
	r, flags := &serverFlags{given: cmd.Flags().Changed}, pflag.NewFlagSet("server", pflag.ContinueOnError)
	flags.StringVar(&r.address, "server", "", "the server's `address`, or several with commas (default: $SYMMATCH_SERVER, or "+defaultServer+")")
	flags.StringVar(&r.tokenFile, "token-file", "", "`file` that holds a bearer token (default: the token in $SYMMATCH_TOKEN)")
	flags.BoolVar(&r.tls, "tls", false, "use TLS, and trust this machine's authorities")
	flags.StringVar(&r.ca, "tls-ca", "", "use TLS, and trust the authorities in this `file` (default: $SYMMATCH_TLS_CA)")
	flags.StringVar(&r.cert, "tls-cert", "", "`file` of a client certificate (default: $SYMMATCH_TLS_CERT)")
	flags.StringVar(&r.key, "tls-key", "", "`file` of its key (default: $SYMMATCH_TLS_KEY)")
	flags.BoolVar(&r.insecure, "insecure", false, "allow sending the token to another machine without TLS")
	flags.Var((*duration)(&r.retryFor), "retry-for", "how long to keep trying a server that is unavailable (default: 20s, or 2s if the only address does not answer)")
	addFlagsApart(cmd, flags)
	return r
}

// transportNoise matches what gRPC puts around the cause of a failed connection.
var transportNoise = regexp.MustCompile(`^.*connection error: desc = "transport: (?:Error while dialing: )?(.*)"$`)

// A templateError is a fault that a server found in a template. It starts with the file, line and column.
type templateError struct{ error }

// use connects, calls f, and words the server's errors for people.
func (r *serverFlags) use(f func(*client.Client) error) error {
	address := cmp.Or(r.address, os.Getenv("SYMMATCH_SERVER"), defaultServer)
	options, err := r.options()
	if err != nil {
		return err
	}
	options.Latest = true
	options.RetryFor, options.ConnectFor = r.retryLimits(address)
	c, err := client.New(address, options)
	if err != nil {
		return err
	}
	defer c.Close()
	err = f(c)
	switch s, ok := status.FromError(err); {
	case err == nil || !ok:
		return err
	case wire.Reason(err) == wire.ReasonBadTemplate:
		return templateError{errors.New(terminal.Printable(s.Message()))}
	case s.Code() == codes.Unavailable && wire.Reason(err) == "":
		return fmt.Errorf("cannot reach a server at %s: %s\nStart one with 'matchmaker', or give its address with --server",
			address, transportNoise.ReplaceAllString(s.Message(), "$1"))
	case s.Code() == codes.Unauthenticated && options.Token == "":
		return fmt.Errorf("%s\nGive a token with --token-file or $SYMMATCH_TOKEN, or a certificate with --tls-cert and --tls-key", s.Message())
	default:
		return errors.New(s.Message())
	}
}

// retryLimits returns how long to try a server that answers, and one that does not.
func (r *serverFlags) retryLimits(address string) (retryFor, connectFor time.Duration) {
	const election = 20 * time.Second // more than replicas take to elect a leader
	switch {
	case r.given("retry-for"):
		return max(r.retryFor, time.Nanosecond), 0
	case strings.Contains(address, ","):
		return election, 0
	}
	return election, 2 * time.Second
}

func (r *serverFlags) options() (options client.Options, err error) {
	options.Insecure = r.insecure
	options.Token = strings.TrimSpace(os.Getenv("SYMMATCH_TOKEN"))
	if r.tokenFile != "" {
		if options.Token, err = wire.ReadToken(r.tokenFile); err != nil {
			return options, err
		}
	}
	ca := cmp.Or(r.ca, os.Getenv("SYMMATCH_TLS_CA"))
	cert, key := cmp.Or(r.cert, os.Getenv("SYMMATCH_TLS_CERT")), cmp.Or(r.key, os.Getenv("SYMMATCH_TLS_KEY"))
	if !r.tls && ca == "" && cert == "" && key == "" {
		return options, nil
	}
	options.TLS = &tls.Config{}
	if ca != "" {
		if options.TLS.RootCAs, err = wire.ReadCertPool(ca); err != nil {
			return options, err
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return options, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		options.TLS.Certificates = []tls.Certificate{pair}
	}
	return options, nil
}
