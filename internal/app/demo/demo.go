// Package demo fills a pool with an invented GPU cluster, and keeps jobs coming and going, for the web page to show.
package demo

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/matchmaker"
)

// policyText is the section "policy" of a config file for the cluster.
//
//go:embed policy.yaml
var policyText string

// Policy returns the policy that the cluster needs.
func Policy() matchmaker.Config {
	config, _, err := policy.Parse(policyText)
	if err != nil {
		panic(err)
	}
	return config
}

// A Cluster plays the machines and the users.
type Cluster struct {
	api    pb.MatchmakerServiceClient
	random *rand.Rand
	// submitted is the number of the latest job.
	submitted int
}

// Start fills an empty pool, as an admin.
func Start(ctx context.Context, api pb.MatchmakerServiceClient) (*Cluster, error) {
	const firstEndings = 12 // so that there is a history
	c := &Cluster{api: api, random: rand.New(rand.NewPCG(1, 1)), submitted: 1000}
	if err := c.advertise(ctx, pb.Kind_KIND_RESOURCE, resources()); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.planMaintenance(ctx), c.repairIntent(ctx), c.submit(ctx, 1), c.advertise(ctx, pb.Kind_KIND_REQUEST, standingRequests)); err != nil {
		return nil, err
	}
	if err := c.finish(ctx, firstEndings); err != nil {
		return nil, err
	}
	return c, c.submit(ctx, 1)
}

// Run ends and submits a few jobs each second, until the context ends. Demand rises and falls over some minutes.
func (c *Cluster) Run(ctx context.Context) error {
	const period = 4 * time.Minute
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for start := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks.C:
		}
		demand := 1 + 0.35*math.Sin(2*math.Pi*float64(time.Since(start))/float64(period))
		if err := cmp.Or(c.finish(ctx, c.random.IntN(5)), c.submit(ctx, demand)); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func messages(ads []string) []*pb.Ad {
	all := make([]*pb.Ad, len(ads))
	for i, text := range ads {
		all[i] = &pb.Ad{Text: text}
	}
	return all
}

func (c *Cluster) advertise(ctx context.Context, kind pb.Kind, ads []string) error {
	if len(ads) == 0 {
		return nil
	}
	resp, err := c.api.Advertise(ctx, &pb.AdvertiseRequest{Kind: kind, Ads: messages(ads)})
	for _, result := range resp.GetResults() {
		err = cmp.Or(err, client.Err(result.Failure))
	}
	return err
}

func (c *Cluster) planMaintenance(ctx context.Context) error {
	from := time.Now().Truncate(time.Hour).Add(3 * time.Hour)
	cordons := []*pb.CordonRequest{{Resource: machineName("a2", 9), Window: &pb.Window{Reason: "a fan has failed"}}}
	for number := 1; number <= machinesPerRack; number++ {
		window := &pb.Window{From: timestamppb.New(from), Until: timestamppb.New(from.Add(2 * time.Hour)), Reason: "new switch"}
		cordons = append(cordons, &pb.CordonRequest{Resource: machineName("b3", number), Window: window})
	}
	for _, req := range cordons {
		if _, err := c.api.Cordon(ctx, req); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) repairIntent(ctx context.Context) error {
	if _, err := c.api.ApplyIntent(ctx, &pb.ApplyIntentRequest{Name: "registry", Gang: &pb.Gang{Ads: messages(registry)}}); err != nil {
		return err
	}
	_, err := c.api.Withdraw(ctx, &pb.WithdrawRequest{Ids: []*pb.AdID{{Kind: pb.Kind_KIND_RESOURCE, Name: "postgres-east"}}})
	return err
}

// submit adds jobs until each workload has its count times the demand.
func (c *Cluster) submit(ctx context.Context, demand float64) error {
	resp, err := c.api.Query(ctx, &pb.QueryRequest{Kind: pb.Kind_KIND_REQUEST, Format: pb.AdFormat_AD_FORMAT_NONE})
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, entry := range resp.Entries {
		counts[workloadOf(entry.Id.Name)]++
	}
	var ads []string
	for _, w := range workloads {
		for range int(demand*float64(w.count)) - counts[w.name] {
			c.submitted++
			user, minutes := w.users[c.random.IntN(len(w.users))], w.minutes/3+c.random.IntN(w.minutes*2/3)
			ads = append(ads, fmt.Sprintf(`[Name = "%s-%d"; AccountingGroup = "%s.%s"; Runtime = %d; %s]`, w.name, c.submitted, w.group, user, 60*minutes, w.attributes))
		}
	}
	return c.advertise(ctx, pb.Kind_KIND_REQUEST, ads)
}

// workloadOf returns "" for a request that is of none.
func workloadOf(request string) string {
	if name, _, numbered := strings.Cut(request, "-"); numbered {
		return name
	}
	return ""
}

// finish ends so many jobs, long before they said, as no one would watch for hours. A few fail.
func (c *Cluster) finish(ctx context.Context, count int) error {
	resp, err := c.api.ListClaims(ctx, &pb.ListClaimsRequest{})
	if err != nil {
		return err
	}
	claims := slices.DeleteFunc(resp.Claims, func(claim *pb.Claim) bool { return workloadOf(claim.Request) == "" })
	for _, i := range c.random.Perm(len(claims))[:min(count, len(claims))] {
		result := &pb.ClaimResult{Outcome: pb.ClaimResult_OUTCOME_SUCCEEDED}
		if c.random.IntN(10) == 0 {
			result = &pb.ClaimResult{Outcome: pb.ClaimResult_OUTCOME_FAILED, Attributes: &pb.Ad{Text: "[ExitCode = 137]"}}
		}
		// Someone may have ended it in the page meanwhile.
		if _, err := c.api.ReleaseClaim(ctx, &pb.ReleaseClaimRequest{Id: claims[i].Id, Result: result}); err != nil && status.Code(err) != codes.NotFound {
			return err
		}
	}
	return nil
}
