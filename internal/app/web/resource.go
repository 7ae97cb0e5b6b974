package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

type resourcePage struct {
	Now         time.Time
	Name        string
	Row         *pb.Row
	State       badge
	MayChange   bool
	Idle        []*pb.IdleCause
	Explanation explanation
	Claims      claimTable
	Devices     []device
	Timeline    chart.Timeline
	History     historyTable
	Attributes  []attribute
	// MoreAttributes counts those that are left out.
	MoreAttributes int
}

type attribute struct{ Name, Definition string }

// A device is one item of a resource's Available<R>.
type device struct {
	Kind, ID, Properties string
	Use                  *pb.Capacity
	Requests             []string
}

// A claimTable has the first claims of one ad.
type claimTable struct {
	Now time.Time
	// OfResource is true if the claims have one resource, and false if they have one request.
	OfResource bool
	Rows       []claimRow
	More       int
}

type claimRow struct {
	*pb.Claim
	// ReleaseLink is "" unless the visitor may.
	ReleaseLink string
}

// findRow returns one ad with what the pool knows of it. A resource's ad may have what remains in place of what it advertised.
func (v *visit) findRow(kind pb.Kind, name string, remaining bool) (*pb.Row, *classad.Ad, error) {
	resp, err := v.api.Tabulate(v.ctx, &pb.TabulateRequest{Kind: kind, Names: []string{name}, Format: pb.AdFormat_AD_FORMAT_TEXT, Remaining: remaining, RowsOnly: true})
	if err != nil {
		return nil, nil, err
	}
	if len(resp.Rows) == 0 {
		return nil, nil, status.Errorf(codes.NotFound, "The pool has no %s named %s.", wire.Word(kind), label(name))
	}
	ad, err := client.DecodeAd(resp.Rows[0].Entry.Ad)
	return resp.Rows[0], ad, err
}

// claimsOf returns up to a thousand of an ad's claims, and a table of the first.
func (v *visit) claimsOf(row *pb.Row) ([]*pb.Claim, claimTable, error) {
	const mostRows = 40
	id := row.Entry.Id
	t, filter := claimTable{Now: v.now, OfResource: id.Kind == pb.Kind_KIND_RESOURCE}, &pb.Filter{Requests: []string{id.Name}}
	if t.OfResource {
		filter = &pb.Filter{Resources: []string{id.Name}}
	}
	resp, err := v.api.ListClaims(v.ctx, &pb.ListClaimsRequest{Filter: filter})
	if err != nil {
		return nil, t, err
	}
	for _, c := range first(resp.Claims, mostRows) {
		shown := claimRow{Claim: c}
		if v.mayChange(row.Entry.Owner) {
			shown.ReleaseLink = link("release", "kind", wire.Word(id.Kind), "name", id.Name, "claim", strconv.FormatUint(c.Id, 10))
		}
		t.Rows = append(t.Rows, shown)
	}
	t.More = max(0, int(row.Claims)-mostRows)
	return resp.Claims, t, nil
}

func (v *visit) resource() (*page, error) {
	const mostAttributes = 600
	name := v.query.Get("name")
	row, ad, err := v.findRow(pb.Kind_KIND_RESOURCE, name, false)
	if err != nil {
		return nil, err
	}
	p := resourcePage{Now: v.now, Name: name, Row: row, State: resourceState(row), MayChange: v.mayChange(row.Entry.Owner)}
	row.Capacity = first(row.Capacity, mostTrends)
	for name, def := range ad.All() {
		if len(p.Attributes) < mostAttributes {
			p.Attributes = append(p.Attributes, attribute{visible(name.Quoted(), 60), visible(def.String(), 300)})
		}
	}
	p.MoreAttributes = ad.Len() - len(p.Attributes)
	var claims []*pb.Claim
	if claims, p.Claims, err = v.claimsOf(row); err != nil {
		return nil, err
	}
	p.Devices = devicesOf(ad, row.Capacity, claims)
	idle, err := v.api.ExplainIdle(v.ctx, &pb.ExplainIdleRequest{Resource: name})
	if err != nil {
		return nil, err
	}
	explained, err := v.api.Explain(v.ctx, &pb.ExplainRequest{Resource: name})
	if err != nil {
		return nil, err
	}
	p.Idle, p.Explanation = idle.Causes, explanationOf(explained.Explanation, pb.Kind_KIND_RESOURCE)
	if p.Timeline, err = v.resourceTimeline(name, claims); err != nil {
		return nil, err
	}
	ended, err := v.recentHistory(&pb.ListHistoryRequest{Resource: name})
	p.History = v.historyTable(ended)
	return &page{title: label(name), template: "resource", data: p}, err
}

// resourceTimeline draws the claims whose ends are known, and the reservations that follow them.
func (v *visit) resourceTimeline(name string, claims []*pb.Claim) (chart.Timeline, error) {
	t := chart.Timeline{Label: "Claims and reservations", Now: v.now}
	for _, c := range claims {
		if end := cmp.Or(c.EndsAt, c.ExpectedEnd); end != nil && len(t.Spans) < mostSpans {
			t.Spans = append(t.Spans, chart.Span{
				Name: label(c.Request), Link: link("request", "name", c.Request), Note: amounts(first(c.Amounts, 3)), Class: "used",
				Period: chart.Period{From: c.Granted.AsTime(), Until: end.AsTime()},
			})
		}
	}
	reservations, err := v.api.ListReservations(v.ctx, &pb.ListReservationsRequest{Resource: name, PageSize: mostSpans})
	for _, r := range reservations.GetReservations() {
		t.Spans = append(t.Spans, reservationSpan(r))
	}
	return t, err
}

// devicesOf lists a resource's devices, with the claims that name them.
func devicesOf(ad *classad.Ad, capacity []*pb.Capacity, claims []*pb.Claim) []device {
	const mostDevices = 64
	var devices []device
	for _, named := range capacity {
		listed, _ := ad.Value("Available" + named.Name).AsList()
		for _, item := range first(listed, mostDevices-len(devices)) {
			d := device{Kind: named.Name, Use: &pb.Capacity{Total: 1, Free: 1}}
			if record, ok := item.AsRecord(); ok {
				var properties []string
				for name, def := range record.All() {
					if !name.Is(classad.NewName("Id")) {
						properties = append(properties, name.Quoted()+" = "+def.String())
					}
				}
				item, d.Properties = record.Value("Id"), strings.Join(properties, ", ")
			}
			if d.ID, _ = item.AsString(); d.ID == "" {
				d.ID = item.String()
			}
			for _, c := range claims {
				d.charge(c)
			}
			devices = append(devices, d)
		}
	}
	return devices
}

// charge adds what a claim takes of the device. An amount that is not whole has a part of the last that it names.
func (d *device) charge(c *pb.Claim) {
	const mostRequests = 4
	for _, a := range c.Amounts {
		i := slices.Index(a.Devices, d.ID)
		if i < 0 || !strings.EqualFold(a.Name, d.Kind) {
			continue
		}
		part := 1.0
		if _, fraction := math.Modf(a.Quantity); fraction > 0 && i == len(a.Devices)-1 {
			part = fraction
		}
		d.Use.InUse += part
		d.Requests = first(append(d.Requests, c.Request), mostRequests)
	}
}
