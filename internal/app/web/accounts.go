package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
)

type accountsPage struct {
	Groups     []groupShare
	MoreGroups int
	Accounts   []accountRow
	Pager      pager
	Spans      []choice
	// HourNames are the named resources that have a column of hours. HasUsage is false without a history.
	HourNames []string
	HasUsage  bool
}

// A groupShare is a group's use against each of its quotas.
type groupShare struct {
	*pb.Group
	Quotas []quotaUse
}

type quotaUse struct {
	Name         string
	Usage, Quota float64
}

// Borrowed is the usage beyond the quota.
func (q quotaUse) Borrowed() float64 { return max(0, q.Usage-q.Quota) }

// Bar has a mark at the quota, and room beyond it for what is borrowed.
func (q quotaUse) Bar() chart.Bar {
	return chart.Bar{
		Whole: max(q.Quota*1.25, q.Usage), Mark: q.Quota,
		Parts: []chart.Part{{Class: "used", Value: min(q.Usage, q.Quota)}, {Class: "warn", Value: q.Borrowed()}},
	}
}

type accountRow struct {
	*pb.Account
	// Bar shows its usage against the weight of the pool, and Link lists its requests.
	Bar   chart.Bar
	Link  string
	Hours []float64
}

// shares has the groups, each parent first, and the accounts, the largest user first.
type shares struct {
	groups   []groupShare
	accounts []accountRow
}

func (v *visit) readShares() (s shares, _ error) {
	const mostQuotas = 4
	for req := (&pb.ListAccountsRequest{}); ; {
		resp, err := v.api.ListAccounts(v.ctx, req)
		if err != nil {
			return s, err
		}
		for _, a := range resp.Accounts {
			bar := chart.Bar{Whole: resp.Weight, Parts: []chart.Part{{Class: "used", Value: a.Tally.GetUsage()}}}
			s.accounts = append(s.accounts, accountRow{Account: a, Bar: bar, Link: link("requests", "where", whereIs("Submitter", a.Name))})
		}
		for _, g := range resp.Groups {
			share := groupShare{Group: g}
			if !g.AnyWeight {
				share.Quotas = append(share.Quotas, quotaUse{"weight", g.Tally.GetUsage(), g.Quota})
			}
			for _, r := range g.Resources {
				if (r.Limited || r.Quota > 0) && len(share.Quotas) < mostQuotas {
					share.Quotas = append(share.Quotas, quotaUse{r.Name, r.Usage, r.Quota})
				}
			}
			s.groups = append(s.groups, share)
		}
		if req.PageToken = resp.NextPageToken; req.PageToken == "" {
			break
		}
	}
	slices.SortStableFunc(s.accounts, func(a, b accountRow) int {
		return cmp.Or(cmp.Compare(b.Tally.GetUsage(), a.Tally.GetUsage()), cmp.Compare(b.Tally.GetWaiting(), a.Tally.GetWaiting()))
	})
	return s, nil
}

func (v *visit) accounts() (*page, error) {
	const pageSize, mostGroups, day = 50, 150, 24 * time.Hour
	s, err := v.readShares()
	if err != nil {
		return nil, err
	}
	p := accountsPage{Groups: first(s.groups, mostGroups), Accounts: first(s.accounts[min(v.offset(pageSize), len(s.accounts)):], pageSize)}
	p.MoreGroups, p.Pager = len(s.groups)-len(p.Groups), v.pager("accounts", pageSize, len(p.Accounts), len(s.accounts))
	var span time.Duration
	span, p.Spans = v.chooseSpan("accounts", namedSpan{"24h", day}, namedSpan{"7d", 7 * day}, namedSpan{"30d", 30 * day})
	usage, err := v.api.GetUsage(v.ctx, &pb.GetUsageRequest{Period: &pb.Period{From: timestamppb.New(v.now.Add(-span))}})
	if err == nil {
		p.addHours(usage.Usage)
	} else if status.Code(err) != codes.FailedPrecondition {
		return nil, err
	}
	return &page{title: "Accounts", template: "accounts", data: p}, nil
}

func (p *accountsPage) addHours(usage []*pb.Usage) {
	const mostColumns = 4
	byAccount, names := map[string]*pb.Usage{}, map[string]float64{}
	for _, u := range usage {
		byAccount[u.Name] = u
		maps.Copy(names, u.ResourceHours)
	}
	// Hours of memory or of disk say little beside those of cores and devices.
	maps.DeleteFunc(names, func(name string, _ float64) bool {
		return strings.EqualFold(name, "Memory") || strings.EqualFold(name, "Disk")
	})
	p.HasUsage, p.HourNames = true, first(slices.Sorted(maps.Keys(names)), mostColumns)
	for i := range p.Accounts {
		row := &p.Accounts[i]
		u := byAccount[row.Name]
		row.Hours = []float64{u.GetClaimHours()}
		for _, name := range p.HourNames {
			row.Hours = append(row.Hours, u.GetResourceHours()[name])
		}
	}
}
