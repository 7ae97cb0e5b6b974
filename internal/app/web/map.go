package web

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/chart"
)

const (
	mapPageSize = 120
	// Beyond mostSquares resources, the map shows only its domains.
	mostSquares = 1000
	// mostMapBytes bounds the map's names and links. Past it the squares are left out, and then the domains' links.
	mostMapBytes = 280_000
)

// usualDomains are the attributes to arrange the map by, if the visitor names none.
var usualDomains = []string{"Rack", "Leaf", "Zone", "Site", "GLIDEIN_Site", "Region", "Partition"}

type mapPage struct {
	Where, By  *field
	Attributes []string
	Warnings   []string
	// Measure is what the colours show: one of Measures, which are the named resources and claimsMeasure.
	Measure  string
	Measures []string
	Total    int32
	Domains  []*domain
	// HasSquares is true if each resource is drawn.
	HasSquares bool
	Pager      pager
	Timeline   chart.Timeline
	// MoreSpans counts the reservations and windows that the time line leaves out.
	MoreSpans int

	// bytes is the size in HTML of the names and links so far.
	bytes int
}

// claimsMeasure colours a resource by whether it has a claim. No named resource has a space in its name.
const claimsMeasure = "Any claim"

// A domain is the resources that agree on the map's attribute.
type domain struct {
	Name, Link, Class string
	Count             int32
	Use               *pb.Capacity
	Squares           []square
}

// A square is one resource.
type square struct{ Title, Link, Class string }

func (v *visit) poolMap() (*page, error) {
	p := &mapPage{Where: readField(v.query, "where", "Constraint", "All resources"), By: readField(v.query, "by", "Arrange by", "An expression")}
	result := &page{title: "Map", template: "map", data: p}
	capacity, err := v.api.GetCapacity(v.ctx, &pb.GetCapacityRequest{})
	if err != nil {
		return nil, err
	}
	for _, c := range first(capacity.Capacity, 20) {
		p.Measures = append(p.Measures, c.Name)
	}
	p.Measures = append(p.Measures, claimsMeasure)
	p.Measure = p.Measures[max(0, slices.Index(p.Measures, v.query.Get("colour")))]
	if anyProblem(p.Where, p.By) {
		result.status = http.StatusBadRequest
		return result, nil
	}
	if p.Attributes, err = v.attributeNames(pb.Kind_KIND_RESOURCE); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(usualDomains, func(name string) bool { return slices.Contains(p.Attributes, name) }); i >= 0 && !v.query.Has("by") {
		p.By = readField(url.Values{"by": {usualDomains[i]}}, p.By.Name, p.By.Label, p.By.Hint)
	}
	reservations, err := v.api.ListReservations(v.ctx, &pb.ListReservationsRequest{PageSize: mostSpans})
	if err != nil {
		return nil, err
	}
	if p.Timeline, p.MoreSpans, err = v.poolTimeline(reservations); err != nil {
		return nil, err
	}
	return result, v.drawDomains(p, reservations.Reservations)
}

// measureExprs returns the expressions for what a resource uses, has, and offers.
func (p *mapPage) measureExprs() []string {
	if p.Measure == claimsMeasure {
		return []string{"ClaimCount > 0", "1", "ClaimCount == 0 && !Cordoned"}
	}
	return (&field{exprs: []*classad.Expr{classad.Reference("InUse", p.Measure), classad.Reference("Capacity", p.Measure), classad.Reference("Free", p.Measure)}}).texts()
}

func (v *visit) drawDomains(p *mapPage, reservations []*pb.Reservation) error {
	groups, err := v.api.Tabulate(v.ctx, &pb.TabulateRequest{
		Kind: pb.Kind_KIND_RESOURCE, Constraint: p.Where.Text, GroupBy: p.By.texts(), Sums: p.measureExprs(), Offset: int32(v.offset(mapPageSize)), Limit: mapPageSize,
	})
	if err != nil {
		return err
	}
	p.Total, p.Warnings, p.Pager = groups.Total, groups.Warnings, v.pager("map", mapPageSize, len(groups.Groups), int(groups.GroupCount))
	if p.Total == 0 {
		return nil
	}
	byValue := map[string]*domain{}
	for _, g := range groups.Groups {
		d := &domain{Name: "All resources", Count: g.Count, Use: &pb.Capacity{InUse: g.Sums[0], Total: g.Sums[1], Free: g.Sums[2]}}
		d.Class = heat(d.Use.InUse, d.Use.Total)
		if len(g.Values) > 0 {
			d.Name = label(valueText(g.Values[0]))
		}
		if where := narrowed(p.Where, p.By.exprs, g.Values); where != "" && p.Total > mostSquares && len(groups.Groups) > 1 {
			d.Link = linkWith("map", v.query, "where", where, "page", "")
		} else if where != "" || len(g.Values) == 0 {
			d.Link = link("resources", "where", where)
		}
		p.bytes += escapedSize(d.Name, d.Link)
		if p.bytes > mostMapBytes {
			d.Link = ""
		}
		p.Domains, byValue[domainKey(g.Values)] = append(p.Domains, d), d
	}
	if p.Total > mostSquares {
		return nil
	}
	return v.drawSquares(p, byValue, reservations)
}

// escapedSize returns about how many bytes some texts take in a page. A template writes each plus sign in five.
func escapedSize(texts ...string) (bytes int) {
	for _, text := range texts {
		bytes += len(html.EscapeString(text)) + 4*strings.Count(text, "+")
	}
	return bytes
}

func domainKey(values []*pb.Value) string {
	if len(values) == 0 {
		return ""
	}
	return exprOf(values[0]).String()
}

func (v *visit) drawSquares(p *mapPage, domains map[string]*domain, reservations []*pb.Reservation) error {
	rows, err := v.api.Tabulate(v.ctx, &pb.TabulateRequest{
		Kind: pb.Kind_KIND_RESOURCE, Constraint: p.Where.Text, Columns: append(p.measureExprs()[:2], p.By.texts()...), Limit: mostSquares, RowsOnly: true,
	})
	if err != nil {
		return err
	}
	reservedFor := map[string]string{}
	for _, r := range reservations {
		for _, c := range r.Claims {
			reservedFor[c.Resource] = cmp.Or(reservedFor[c.Resource], r.Request)
		}
	}
	squares := map[*domain][]square{}
	for _, row := range rows.Rows {
		name, used, total := row.Entry.Id.Name, numberOf(row.Values[0]), numberOf(row.Values[1])
		s := square{Link: link("resource", "name", name), Class: heat(used, total)}
		notes := []string{resourceState(row).Text}
		if total > 0 && p.Measure != claimsMeasure {
			notes = append(notes, fmt.Sprintf("%s of %s %s", number(used), number(total), visible(p.Measure, 24)))
		}
		if row.Entry.Cordoned || row.Cordon != "" {
			s.Class += " cordoned"
		}
		if request := reservedFor[name]; request != "" {
			s.Class, notes = s.Class+" reserved", append(notes, "reserved for "+visible(request, 24))
		}
		s.Title = label(name) + ": " + strings.Join(notes, ", ")
		if d := domains[domainKey(row.Values[2:])]; d != nil {
			squares[d] = append(squares[d], s)
			p.bytes += escapedSize(s.Link, s.Title, s.Class)
		}
	}
	p.HasSquares = p.bytes <= mostMapBytes
	if p.HasSquares {
		for d, drawn := range squares {
			d.Squares = drawn
		}
	}
	return nil
}

// heat returns the class for a level of use. Only what is unused has the first, and only what is full the last.
func heat(used, total float64) string {
	switch {
	case total <= 0:
		return "lacks"
	case used >= total:
		return "heat5"
	}
	return fmt.Sprint("heat", math.Ceil(4*max(used, 0)/total))
}
