package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
)

// A worker offers itself, and runs the request that it is granted.
func Example() {
	address, stopServer := startServer()
	defer stopServer()
	c := must(client.New(address, client.Options{}))
	defer c.Close()

	ctx, stop := context.WithCancel(context.Background())
	worker := c.NewSession(ctx, client.Terms{Kind: pb.Kind_KIND_RESOURCE, TTL: 30 * time.Second}, client.Hooks{
		Claim: func(claimCtx context.Context, claim *pb.Claim) {
			// Real work would stop as soon as claimCtx is cancelled.
			fmt.Println(claim.Resource, "runs", claim.Request, claimCtx.Err())
			must(c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claim.Id}))
			stop()
		},
	})
	must(worker.Advertise(ctx, classad.MustParse(`[Name = "runner-1"; Cpus = 8; Requirements = true]`)))

	must(c.Advertise(context.Background(), &pb.AdvertiseRequest{
		Kind: pb.Kind_KIND_REQUEST,
		Ads:  []*pb.Ad{{Text: `[Name = "build-42"; Requirements = other.Cpus >= 4]`}},
	}))
	fmt.Println(worker.Wait())
	// Output:
	// runner-1 runs build-42 <nil>
	// context canceled
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// startServer stands in for running bin/matchmaker.
func startServer() (address string, stop func()) {
	cfg := config.Default()
	cfg.Listen, cfg.Data = "127.0.0.1:0", must(os.MkdirTemp("", "symmatch"))
	ctx, cancel := context.WithCancel(context.Background())
	s := must(server.New(ctx, cfg, slog.New(slog.DiscardHandler)))
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	return s.Addr(), func() {
		cancel()
		must(0, <-done)
		must(0, os.RemoveAll(cfg.Data))
	}
}
