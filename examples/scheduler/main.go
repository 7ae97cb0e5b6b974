// Command scheduler has the jobs in a file run by workers, and reports how each ended.
// docs/scheduler.md walks through it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
)

func main() {
	server := flag.String("server", "127.0.0.1:7618", "the matchmaker's `address`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: scheduler [--server ADDRESS] JOBS.ads")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := schedule(ctx, *server, flag.Arg(0))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// A batch is the jobs of one file.
type batch struct {
	*client.Client
	// open holds the jobs that are in the pool, each with what its worker has reported.
	open   map[string]*classad.Ad
	failed int
}

func schedule(ctx context.Context, server, path string) error {
	jobs, err := readJobs(path)
	if err != nil {
		return err
	}
	c, err := client.New(server, client.Options{Token: os.Getenv("SYMMATCH_TOKEN")})
	if err != nil {
		return err
	}
	defer c.Close()
	b := &batch{Client: c, open: map[string]*classad.Ad{}}
	defer b.withdraw(context.WithoutCancel(ctx))

	// A job can be over before Advertise returns, so the watch starts from before it.
	before, err := c.Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return err
	}
	for result, err := range c.AdvertiseAll(ctx, client.Terms{Kind: pb.Kind_KIND_REQUEST}, jobs) {
		if err != nil {
			return err
		}
		if result.Failure != nil {
			return fmt.Errorf("job %q: %w", result.Name, client.Err(result.Failure))
		}
		b.open[result.Name] = nil
	}
	if err := b.follow(ctx, before.Revision); err != nil {
		return err
	}
	if b.failed > 0 {
		return fmt.Errorf("%d of %d jobs did not succeed", b.failed, len(jobs))
	}
	return nil
}

func readJobs(path string) (jobs []*classad.Ad, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for entry, err := range adfile.NewReader(file, path).All() {
		if err != nil {
			return nil, err
		}
		if _, ok := entry.Ad.Value("Command").AsString(); !ok || entry.Ad.Get("Requirements") == nil {
			return nil, fmt.Errorf("%s: a job needs Requirements, and a Command that is a string", entry.Position)
		}
		jobs = append(jobs, entry.Ad)
	}
	if len(jobs) == 0 {
		return nil, errors.New(path + " has no jobs")
	}
	return jobs, nil
}

// follow returns once every job has left the pool.
func (b *batch) follow(ctx context.Context, after *pb.Revision) error {
	for resp, err := range b.Follow(ctx, &pb.WatchRequest{After: after}) {
		if err != nil {
			return err
		}
		apply := b.apply
		if resp.Snapshot {
			apply = b.reset
		}
		if err := apply(resp.Events); err != nil || len(b.open) == 0 {
			return err
		}
	}
	return nil
}

func (b *batch) apply(events []*pb.Event) error {
	for _, event := range events {
		granted, ended, removed := event.GetGranted(), event.GetEnded(), event.GetRemoved()
		switch {
		case b.has(granted.GetRequest()):
			fmt.Printf("%s: granted %s as claim %d\n", partName(granted), granted.Resource, granted.Id)
		case b.has(ended.GetClaim().GetRequest()) && ended.Cause != pb.Cause_CAUSE_DONE:
			// There is nothing to do: the request waits again by itself.
			fmt.Printf("%s: lost %s (%v)\n", partName(ended.Claim), ended.Claim.Resource, ended.Cause)
		case b.has(ended.GetClaim().GetRequest()):
			if err := b.record(ended.Claim, ended.Result); err != nil {
				return err
			}
		case b.owns(removed.GetId()):
			b.finish(removed.Id.Name)
		}
	}
	return nil
}

// partName names a claim's request, and its task or host if the request has several.
func partName(c *pb.Claim) string {
	if c.Index == nil {
		return c.Request
	}
	return fmt.Sprintf("%s[%d]", c.Request, *c.Index)
}

// record keeps what a worker has reported. A job of several parts ends as the first of them to fail did.
func (b *batch) record(claim *pb.Claim, result *pb.ClaimResult) error {
	if result.GetAttributes() == nil {
		return nil
	}
	report, err := client.DecodeAd(result.Attributes)
	if err != nil {
		return err
	}
	if claim.Index != nil {
		fmt.Printf("%s: exit %v\n", partName(claim), report.Value("ExitCode"))
	}
	if earlier, _ := b.open[claim.Request].Value("ExitCode").AsInt(); earlier == 0 {
		b.open[claim.Request] = report
	}
	return nil
}

// reset takes the whole pool in place of the events that were missed. The results
// that those had are in the server's history, which ListHistory reads.
func (b *batch) reset(snapshot []*pb.Event) error {
	present := map[string]bool{}
	for _, event := range snapshot {
		if id := event.GetAdvertised().GetId(); b.owns(id) {
			present[id.Name] = true
		}
	}
	for name := range b.open {
		if !present[name] {
			b.finish(name)
		}
	}
	return nil
}

func (b *batch) has(name string) bool {
	_, ok := b.open[name]
	return ok
}

func (b *batch) owns(id *pb.AdID) bool { return id.GetKind() == pb.Kind_KIND_REQUEST && b.has(id.Name) }

func (b *batch) finish(name string) {
	code, reported := b.open[name].Value("ExitCode").AsInt()
	if reported {
		fmt.Printf("%s: exit %d\n", name, code)
	} else {
		fmt.Printf("%s: left the pool without a result\n", name)
	}
	delete(b.open, name)
	if !reported || code != 0 {
		b.failed++
	}
}

// withdraw cancels the jobs that are left. Their claims end, so their workers stop them.
func (b *batch) withdraw(ctx context.Context) {
	for name := range b.open {
		if _, err := b.Withdraw(ctx, &pb.WithdrawRequest{Ids: []*pb.AdID{{Kind: pb.Kind_KIND_REQUEST, Name: name}}}); err != nil {
			log.Printf("some jobs are still in the pool: %v", err)
			return
		}
	}
}
