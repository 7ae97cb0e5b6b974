//go:build unix

// Command worker offers this machine to a pool, and runs the Command of each request
// that it is granted to. docs/scheduler.md walks through it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

var (
	server       = flag.String("server", "127.0.0.1:7618", "the matchmaker's `address`")
	name         = flag.String("name", "", "a name that no other worker has")
	cpus         = flag.Int64("cpus", int64(runtime.NumCPU()), "the cores to offer")
	requirements = flag.String("requirements", "true", "the `expression` that a job must satisfy")
	ttl          = flag.Duration("ttl", 10*time.Second, "how long after its loss this worker's jobs go elsewhere")
)

func main() {
	flag.Parse()
	if *name == "" || *ttl <= 0 {
		log.Fatal("give a --name, and a --ttl above zero; see --help")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := offer(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func offer(ctx context.Context) error {
	accepts, err := classad.ParseExpr(*requirements)
	if err != nil {
		return fmt.Errorf("--requirements: %w", err)
	}
	c, err := client.New(*server, client.Options{Token: os.Getenv("SYMMATCH_TOKEN")})
	if err != nil {
		return err
	}
	defer c.Close()

	terms := client.Terms{Kind: pb.Kind_KIND_RESOURCE, TTL: *ttl, AcceptWithin: *ttl, RequestAdFormat: pb.AdFormat_AD_FORMAT_TEXT}
	session := c.NewSession(ctx, terms, client.Hooks{Claim: func(claimCtx context.Context, claim *pb.Claim) {
		result, err := serve(claimCtx, c, claim)
		switch {
		case claimCtx.Err() != nil:
			log.Printf("%s: stopped: %v", claim.Request, context.Cause(claimCtx))
			return
		case err != nil:
			log.Printf("%s: handing it back: %v", claim.Request, err)
			_, err = c.RefuseClaim(ctx, &pb.RefuseClaimRequest{Id: claim.Id})
		default:
			_, err = c.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claim.Id, Result: result})
		}
		if err != nil {
			log.Printf("%s: ending claim %d: %v", claim.Request, claim.Id, err)
		}
	}})
	results, err := session.Advertise(ctx, classad.New(
		classad.Attr("Name", classad.String(*name)),
		classad.Attr("OpSys", classad.String(runtime.GOOS)),
		classad.Attr("PartitionableSlot", classad.Bool(true)),
		classad.Attr("MachineResources", classad.String("Cpus")),
		classad.Attr("Cpus", classad.Int(*cpus)),
		classad.Def("Requirements", classad.Binary(classad.OpAnd, classad.MustParseExpr("isString(other.Command)"), accepts)),
	))
	if err != nil {
		return err
	}
	if err := client.Err(results[0].Failure); err != nil {
		return err
	}
	log.Printf("%s is in the pool", *name)
	if err := session.Wait(); ctx.Err() == nil {
		return err
	}
	// Every command has stopped, so their jobs need not wait for the lease to run out.
	return session.Withdraw(context.WithoutCancel(ctx), *name)
}

// serve runs a claim's job, and returns how it ended. A job that fails has
// still been served: the error is for a fault that another worker might not have.
func serve(ctx context.Context, c *client.Client, claim *pb.Claim) (*pb.ClaimResult, error) {
	if _, err := c.AcceptClaim(ctx, &pb.AcceptClaimRequest{Id: claim.Id}); err != nil {
		return nil, err
	}
	job, err := client.DecodeAd(claim.RequestAd)
	if err != nil {
		return nil, err
	}
	command, ok := job.Value("Command").AsString()
	if !ok {
		return nil, errors.New("the request has no Command")
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "SYMMATCH_TOKEN=", "SYMMATCH_RESOURCE="+claim.Resource, fmt.Sprint("SYMMATCH_CLAIM=", claim.Id),
		fmt.Sprint("SYMMATCH_INDEX=", claim.GetIndex()))
	// Losing the claim must also stop whatever the command has started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	}
	code := classad.Int(int64(cmd.ProcessState.ExitCode()))
	result := &pb.ClaimResult{Outcome: pb.ClaimResult_OUTCOME_FAILED, Attributes: client.EncodeAd(classad.New(classad.Attr("ExitCode", code)))}
	if cmd.ProcessState.Success() {
		result.Outcome = pb.ClaimResult_OUTCOME_SUCCEEDED
	}
	return result, nil
}
