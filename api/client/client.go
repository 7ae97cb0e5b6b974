// Package client talks to a Symmatch server.
//
// A [Client] has every call of the generated stubs, and makes them safe against a
// server that restarts: it gives each write an operation id and retries with it.
// [Client.Follow] is a watch that resumes by itself. A [Session] keeps ads alive
// and runs a function for each of their claims.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// Options say how to reach a server. The zero value suits one on this machine.
type Options struct {
	// TLS turns TLS on. Its Certificates, if any, prove who the caller is.
	TLS *tls.Config
	// Token is a bearer token. Without TLS it is sent only to a loopback address,
	// unless Insecure is set.
	Token    string
	Insecure bool
	// RetryFor is how long a call is retried while the server is unavailable. The
	// default is 30 s. Keep it well under the hour for which a write is remembered.
	RetryFor time.Duration
	// ConnectFor, if set, takes the place of RetryFor while no server answers at all.
	// With it a wrong address fails soon, and an election is still waited for.
	ConnectFor time.Duration
	// Latest makes each read see every write that was acknowledged before it, to any
	// client. That costs a replica a round trip to etcd. Without it, a read is only as
	// new as the answers that this client has had.
	Latest bool
	// Dial holds further options for gRPC.
	Dial []grpc.DialOption
}

// A Client is a connection to a server. It is safe for concurrent use.
type Client struct {
	pb.MatchmakerServiceClient
	pb.OperatorServiceClient
	servers *servers
}

// New returns a client of the server at host:port. Given several addresses, with
// commas between, it uses the first that answers, and turns to the next when that one
// fails or hangs. It connects on the first call.
func New(addresses string, options Options) (*Client, error) {
	var targets []string
	for address := range strings.SplitSeq(addresses, ",") {
		address = strings.TrimSpace(address)
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, fmt.Errorf("the server's address is host:port, not %q", address)
		}
		if options.Token != "" && options.TLS == nil && !options.Insecure && !wire.IsLoopback(host) {
			return nil, fmt.Errorf("the token would travel to %s in the clear: turn TLS on", address)
		}
		targets = append(targets, "passthrough:///"+address)
	}

	transport := insecure.NewCredentials()
	if options.TLS != nil {
		transport = credentials.NewTLS(options.TLS)
	}
	dial := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		// gRPC's own back-off grows to two minutes, which would outlast most leases.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 1.6, Jitter: 0.2, MaxDelay: longestPause},
			MinConnectTimeout: 5 * time.Second,
		}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		// One resource may have more claims than fit in a page.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if options.Token != "" {
		dial = append(dial, grpc.WithPerRPCCredentials(bearer(options.Token)))
	}
	s := &servers{retryFor: cmp.Or(options.RetryFor, 30*time.Second), latest: options.Latest}
	s.connectFor = cmp.Or(options.ConnectFor, s.retryFor)
	for _, target := range targets {
		conn, err := grpc.NewClient(target, append(dial, options.Dial...)...)
		if err != nil {
			return nil, errors.Join(err, s.close())
		}
		s.conns = append(s.conns, &server{ClientConn: conn})
	}
	return &Client{pb.NewMatchmakerServiceClient(s), pb.NewOperatorServiceClient(s), s}, nil
}

// Close ends all calls and drops the connection.
func (c *Client) Close() error { return c.servers.close() }

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity leaves that decision to New.
func (bearer) RequireTransportSecurity() bool { return false }

// withOperationID leaves the caller's message alone, as it may be sent again as a
// new write.
func withOperationID(req proto.Message) proto.Message {
	field := req.ProtoReflect().Descriptor().Fields().ByName("operation_id")
	if field == nil || req.ProtoReflect().Has(field) || !req.ProtoReflect().IsValid() {
		return req
	}
	req = proto.Clone(req)
	req.ProtoReflect().Set(field, protoreflect.ValueOfString(rand.Text()))
	return req
}

const (
	firstPause   = 20 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

// A pause is the time between attempts. It doubles, up to longestPause.
type pause time.Duration

// sleep reports false if the context ended first.
func (p *pause) sleep(ctx context.Context) bool {
	d := min(max(2*time.Duration(*p), firstPause), longestPause)
	*p = pause(d)
	return sleep(ctx, d/2+mathrand.N(d/2))
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
