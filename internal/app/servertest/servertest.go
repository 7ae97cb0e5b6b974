// Package servertest runs servers for tests, and makes the calls that most need.
package servertest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
)

// The two kinds, for short.
const (
	Resource = pb.Kind_KIND_RESOURCE
	Request  = pb.Kind_KIND_REQUEST
)

// Patience is how long a test waits for what should happen at once.
const Patience = 30 * time.Second

// Config returns the default config, on a free port and in a new folder.
func Config(t testing.TB) config.Config {
	c := config.Default()
	c.Listen, c.Data = "127.0.0.1:0", t.TempDir()
	return c
}

// Logger writes warnings and errors to the test's output.
func Logger(t testing.TB) *slog.Logger {
	return config.Log{Level: slog.LevelWarn}.Logger(t.Output())
}

// A Running server has a client without credentials.
type Running struct {
	*server.Server
	Client
	// Stop shuts it down, as the end of the test would.
	Stop func()
}

// Start runs a server in this process.
func Start(t testing.TB, cfg config.Config) *Running {
	t.Helper()
	return StartWith(t, cfg, server.StandIns{})
}

// StartWith is [Start] with stand-ins.
func StartWith(t testing.TB, cfg config.Config, given server.StandIns) *Running {
	t.Helper()
	s := Must(server.NewWith(t.Context(), cfg, Logger(t), given))(t)
	stop := serve(t, s)
	return &Running{s, Dial(t, s.Addr(), client.Options{}), stop}
}

func serve(t testing.TB, s *server.Server) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// Must returns a function that gives the value, or fails the test with the error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > Patience {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// A Client has calls that fail the test on any error.
type Client struct {
	*client.Client
	t testing.TB
}

// Dial returns a client that lasts as long as the test.
func Dial(t testing.TB, address string, options client.Options) Client {
	t.Helper()
	c := Must(client.New(address, options))(t)
	t.Cleanup(func() { _ = c.Close() })
	return Client{c, t}
}

// Ads returns a request to advertise ads that are given as text.
func Ads(kind pb.Kind, texts ...string) *pb.AdvertiseRequest {
	req := &pb.AdvertiseRequest{Kind: kind}
	for _, text := range texts {
		req.Ads = append(req.Ads, &pb.Ad{Text: text})
	}
	return req
}

// Plain returns the text of an ad that accepts anything, with any further attributes.
func Plain(name, further string) string {
	return `[Name = "` + name + `"; Requirements = true; ` + further + `]`
}

// IDs returns the identities of ads of one kind.
func IDs(kind pb.Kind, names ...string) []*pb.AdID {
	var ids []*pb.AdID
	for _, name := range names {
		ids = append(ids, &pb.AdID{Kind: kind, Name: name})
	}
	return ids
}

// Put advertises ads, all of which must be taken.
func (c Client) Put(req *pb.AdvertiseRequest) *pb.Revision {
	c.t.Helper()
	resp := Must(c.Advertise(c.t.Context(), req))(c.t)
	for _, result := range resp.Results {
		if result.Failure != nil {
			c.t.Fatalf("advertising %q: %v", result.Name, result.Failure)
		}
	}
	return resp.Revision
}

// Entries returns every ad of a kind, as text.
func (c Client) Entries(kind pb.Kind) []*pb.Entry {
	c.t.Helper()
	var all []*pb.Entry
	for entry, err := range c.QueryAll(c.t.Context(), &pb.QueryRequest{Kind: kind, Format: pb.AdFormat_AD_FORMAT_TEXT}) {
		all = append(all, Must(entry, err)(c.t))
	}
	return all
}

// Names returns the names of all ads of a kind.
func (c Client) Names(kind pb.Kind) []string {
	c.t.Helper()
	var names []string
	for _, entry := range c.Entries(kind) {
		names = append(names, entry.Id.Name)
	}
	return names
}

// Claims returns every live claim.
func (c Client) Claims() []*pb.Claim {
	c.t.Helper()
	var all []*pb.Claim
	for claim, err := range c.ListAllClaims(c.t.Context(), nil) {
		all = append(all, Must(claim, err)(c.t))
	}
	return all
}

// ClaimOf waits until a request has a claim.
func (c Client) ClaimOf(request string) *pb.Claim {
	c.t.Helper()
	var claims []*pb.Claim
	Eventually(c.t, request+" has a claim", func() bool {
		claims = Must(c.ListClaims(c.t.Context(), &pb.ListClaimsRequest{Filter: &pb.Filter{Requests: []string{request}}}))(c.t).Claims
		return len(claims) > 0
	})
	return claims[0]
}

// State returns the server's status.
func (c Client) State() *pb.StatusResponse {
	c.t.Helper()
	return Must(c.Status(c.t.Context(), &pb.StatusRequest{}))(c.t)
}

// Methods returns the methods of all the API's services, by name.
func Methods() map[string]protoreflect.MethodDescriptor {
	all, services := map[string]protoreflect.MethodDescriptor{}, pb.File_symmatch_v1_service_proto.Services()
	for i := range services.Len() {
		methods := services.Get(i).Methods()
		for j := range methods.Len() {
			all[string(methods.Get(j).Name())] = methods.Get(j)
		}
	}
	return all
}
