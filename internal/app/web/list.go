package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

const (
	listPageSize = 50
	// mostNamed is how many named resources get a column.
	mostNamed = 4
)

// A listPage has the resources or the requests, as rows or in groups.
type listPage struct {
	Title, Path, Noun           string
	Where, Columns, Group, Sort *field
	// Shortcuts are constraints that are often wanted, and Attributes the names to complete.
	Shortcuts  []choice
	Attributes []string
	Warnings   []string
	Total      int32
	Headings   []heading
	Rows       [][]cell
	Pager      pager

	kind pb.Kind
	// named are the pool's named resources that get a column.
	named []*pb.Capacity
}

// A heading names a column. Its link sorts by it, and Order is its value of aria-sort.
type heading struct{ Text, Link, Order, Class string }

// A cell has a text, which may be a link, and may have a badge or a bar before it.
type cell struct {
	Text, Link, Class string
	Badge             *badge
	Bar               *chart.Bar
}

func (v *visit) resources() (*page, error) {
	return v.list(&listPage{kind: pb.Kind_KIND_RESOURCE, Title: "Resources", Path: "resources", Noun: "resource"}, `Cpus >= 8 && Free.Cpus > 0`,
		choice{Name: "All"}, choice{Name: "Claimed", Link: "ClaimCount > 0"}, choice{Name: "Unclaimed", Link: "ClaimCount == 0"}, choice{Name: "Cordoned", Link: "Cordoned"})
}

func (v *visit) requests() (*page, error) {
	return v.list(&listPage{kind: pb.Kind_KIND_REQUEST, Title: "Requests", Path: "requests", Noun: "request"}, `Waiting && RequestCpus > 4`,
		choice{Name: "All"}, choice{Name: "Waiting", Link: "Waiting"}, choice{Name: "Running", Link: "ClaimCount > 0"})
}

// list takes shortcuts that have their constraints in place of links.
func (v *visit) list(p *listPage, example string, shortcuts ...choice) (*page, error) {
	const mostColumns, mostKeys = 8, 4
	p.Where = readField(v.query, "where", "Constraint", example)
	p.Columns = readListField(v.query, "columns", "More columns", "Expressions", mostColumns)
	p.Group = readListField(v.query, "group", "Group by", "None", mostKeys)
	p.Sort = readListField(v.query, "sort", "Sort by", "Such as -ClaimCount", mostKeys)
	for _, s := range shortcuts {
		p.Shortcuts = append(p.Shortcuts, choice{s.Name, linkWith(p.Path, v.query, "where", s.Link, "page", ""), s.Link == p.Where.Text})
	}
	result := &page{title: p.Title, template: "list", data: p}
	if anyProblem(p.Where, p.Columns, p.Group, p.Sort) {
		result.status = http.StatusBadRequest
		return result, nil
	}
	capacity, err := v.api.GetCapacity(v.ctx, &pb.GetCapacityRequest{})
	if err != nil {
		return nil, err
	}
	p.named = first(capacity.Capacity, mostNamed)
	if p.Attributes, err = v.attributeNames(p.kind); err != nil {
		return nil, err
	}
	req := &pb.TabulateRequest{Kind: p.kind, Constraint: p.Where.Text, Sort: p.Sort.texts(), Offset: int32(v.offset(listPageSize)), Limit: listPageSize}
	if len(p.Group.exprs) > 0 {
		err = v.listGroups(p, req)
	} else {
		err = v.listRows(p, req)
	}
	if status.Code(err) == codes.InvalidArgument {
		blamed := p.Where
		if message := status.Convert(err).Message(); strings.Contains(message, "sort") {
			blamed = p.Sort
		}
		blamed.Problem, p.Headings, result.status = &problem{Message: status.Convert(err).Message()}, nil, http.StatusBadRequest
		return result, nil
	}
	return result, err
}

// attributeNames returns those of the first few ads, to offer as someone types.
func (v *visit) attributeNames(kind pb.Kind) ([]string, error) {
	const sampleSize, mostNames, longestName = 8, 400, 40
	resp, err := v.api.Query(v.ctx, &pb.QueryRequest{Kind: kind, PageSize: sampleSize, Format: pb.AdFormat_AD_FORMAT_ATTRIBUTES})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range resp.Entries {
		for name, value := range entry.Ad.GetAttributes() {
			if len(name) <= longestName && value.GetExpr() == "" {
				names = append(names, classad.Reference(name).String())
			}
		}
	}
	slices.Sort(names)
	return first(slices.Compact(names), mostNames), nil
}

// sortable returns a heading that sorts by an expression, or in reverse if the list is already sorted by it.
func (v *visit) sortable(p *listPage, text, class string, key *classad.Expr) heading {
	up, down := key.String(), classad.Unary(classad.OpNegate, key).String()
	h, next := heading{Text: text, Class: class}, up
	if class != "" { // of numbers, the largest are wanted first
		next = down
	}
	switch p.Sort.Text {
	case up:
		h.Order, next = "ascending", down
	case down:
		h.Order, next = "descending", up
	}
	h.Link = linkWith(p.Path, v.query, "sort", next, "page", "")
	return h
}

func (v *visit) listRows(p *listPage, req *pb.TabulateRequest) error {
	req.Columns, req.Reasons = p.Columns.texts(), p.kind == pb.Kind_KIND_REQUEST
	resp, err := v.api.Tabulate(v.ctx, req)
	if err != nil {
		return err
	}
	p.Total, p.Warnings, p.Pager = resp.Total, resp.Warnings, v.pager(p.Path, listPageSize, len(resp.Rows), int(resp.Total))
	p.Headings = []heading{v.sortable(p, "Name", "", classad.Reference("Name"))}
	for _, row := range resp.Rows {
		p.Rows = append(p.Rows, []cell{{Text: label(row.Entry.Id.Name), Link: link(p.Noun, "name", row.Entry.Id.Name), Class: "name"}})
	}
	for i, e := range p.Columns.exprs {
		p.addColumn(v.sortable(p, label(e.String()), "", e), func(row int) cell { return valueCell(resp.Rows[row].Values[i]) })
	}
	if p.kind == pb.Kind_KIND_REQUEST {
		return v.addRequestColumns(p, resp.Rows)
	}
	v.addResourceColumns(p, resp.Rows)
	return nil
}

func (p *listPage) addColumn(h heading, cellOf func(row int) cell) {
	p.Headings = append(p.Headings, h)
	for i := range p.Rows {
		p.Rows[i] = append(p.Rows[i], cellOf(i))
	}
}

func valueCell(v *pb.Value) cell {
	c := cell{Text: label(valueText(v)), Class: "value"}
	if v.GetExpr() == "undefined" {
		c.Class = "quiet"
	}
	return c
}

func (v *visit) addResourceColumns(p *listPage, rows []*pb.Row) {
	p.addColumn(heading{Text: "State"}, func(i int) cell { return cell{Badge: new(resourceState(rows[i]))} })
	p.addColumn(v.sortable(p, "Claims", "number", classad.Reference("ClaimCount")), func(i int) cell {
		return cell{Text: number(float64(rows[i].Claims)), Class: "number"}
	})
	for _, named := range p.named {
		p.addColumn(v.sortable(p, label(named.Name)+" in use", "use", classad.Reference("InUse", named.Name)), func(i int) cell {
			at := slices.IndexFunc(rows[i].Capacity, func(c *pb.Capacity) bool { return strings.EqualFold(c.Name, named.Name) })
			if at < 0 {
				return cell{}
			}
			return useCell(rows[i].Capacity[at])
		})
	}
}

func useCell(c *pb.Capacity) cell {
	if c.Total == 0 {
		return cell{}
	}
	return cell{Text: number(c.InUse) + " of " + number(c.Total), Class: "use", Bar: new(useBar(c))}
}

func resourceState(row *pb.Row) badge {
	hasRoom := slices.ContainsFunc(row.Capacity, func(c *pb.Capacity) bool { return c.Free > 0 })
	inUse := row.Claims > 0 || slices.ContainsFunc(row.Capacity, func(c *pb.Capacity) bool { return c.InUse > 0 })
	switch {
	case row.Entry.SetAside != "":
		return badge{"set aside", "bad"}
	case row.Entry.Cordoned:
		return badge{"cordoned", "warn"}
	case row.Cordon != "":
		return badge{"has a window", "warn"}
	case inUse:
		return badge{"in use", "good"}
	case !hasRoom && len(row.Capacity) > 0:
		return badge{"not on offer", "warn"}
	}
	return badge{"idle", ""}
}

func requestState(claims int32, reason *pb.Reason) badge {
	if claims > 0 {
		return badge{"running", "good"}
	}
	return badge{cmp.Or(wire.Word(reason.GetKind()), "waiting"), reasonTone(reason.GetKind())}
}

func (v *visit) addRequestColumns(p *listPage, rows []*pb.Row) error {
	p.addColumn(v.sortable(p, "Submitter", "", classad.Reference("Submitter")), func(i int) cell { return cell{Text: label(rows[i].Submitter)} })
	// These are asked for apart, so that the visitor is not warned of names that they did not write.
	asked := &pb.TabulateRequest{Kind: p.kind, RowsOnly: true}
	for _, row := range rows {
		asked.Names = append(asked.Names, row.Entry.Id.Name)
	}
	for _, named := range p.named {
		asked.Columns = append(asked.Columns, classad.Reference("Request"+named.Name).String())
	}
	wants := map[string][]*pb.Value{}
	if len(asked.Names) > 0 && len(asked.Columns) > 0 {
		resp, err := v.api.Tabulate(v.ctx, asked)
		if err != nil {
			return err
		}
		for _, row := range resp.Rows {
			wants[row.Entry.Id.Name] = row.Values
		}
	}
	for column, named := range p.named {
		wanted := func(row *pb.Row) float64 {
			if values := wants[row.Entry.Id.Name]; values != nil {
				return numberOf(values[column])
			}
			return 0
		}
		if slices.ContainsFunc(rows, func(row *pb.Row) bool { return wanted(row) != 0 }) {
			p.addColumn(v.sortable(p, label(named.Name), "number", classad.Reference("Request"+named.Name)), func(i int) cell {
				if wanted(rows[i]) == 0 {
					return cell{}
				}
				return cell{Text: number(wanted(rows[i])), Class: "number"}
			})
		}
	}
	p.addColumn(v.sortable(p, "State", "", classad.Reference("WaitReason")), func(i int) cell {
		return cell{Badge: new(requestState(rows[i].Claims, rows[i].Reason))}
	})
	p.addColumn(heading{Text: "Detail"}, func(i int) cell {
		if rows[i].Claims > 0 {
			return cell{Text: counted(float64(rows[i].Claims), "claim"), Class: "detail"}
		}
		return cell{Text: visible(rows[i].Reason.GetDetail(), 200), Class: "detail"}
	})
	return nil
}

func (v *visit) listGroups(p *listPage, req *pb.TabulateRequest) error {
	// The page's own sums come first: the claims, and then for resources the use of each named resource.
	sums := []*classad.Expr{classad.Reference("ClaimCount")}
	if p.kind == pb.Kind_KIND_REQUEST {
		sums = append(sums, classad.Reference("Waiting"))
	} else {
		for _, named := range p.named {
			sums = append(sums, classad.Reference("InUse", named.Name), classad.Reference("Capacity", named.Name), classad.Reference("Free", named.Name))
		}
	}
	req.GroupBy, req.Sums = p.Group.texts(), (&field{exprs: slices.Concat(sums, p.Columns.exprs)}).texts()
	resp, err := v.api.Tabulate(v.ctx, req)
	if err != nil {
		return err
	}
	groups := resp.Groups
	p.Total, p.Warnings, p.Pager = resp.Total, resp.Warnings, v.pager(p.Path, listPageSize, len(groups), int(resp.GroupCount))
	p.Rows = make([][]cell, len(groups))
	for column, e := range p.Group.exprs {
		p.addColumn(v.sortable(p, label(e.String()), "", e), func(i int) cell { return valueCell(groups[i].Values[column]) })
	}
	p.addColumn(v.sortable(p, p.Title, "number", classad.Reference("Count")), func(i int) cell {
		c := cell{Text: number(float64(groups[i].Count)), Class: "number"}
		if where := narrowed(p.Where, p.Group.exprs, groups[i].Values); where != "" {
			c.Link = link(p.Path, "where", where, "columns", p.Columns.Text)
			p.Rows[i][0].Link, p.Rows[i][0].Class = c.Link, "name"
		}
		return c
	})
	addSum := func(text string, at int, e *classad.Expr) {
		p.addColumn(v.sortable(p, text, "number", e), func(i int) cell { return cell{Text: number(groups[i].Sums[at]), Class: "number"} })
	}
	addSum("Claims", 0, sums[0])
	if p.kind == pb.Kind_KIND_REQUEST {
		addSum("Waiting", 1, sums[1])
	}
	for i, e := range p.Columns.exprs {
		addSum("Sum of "+label(e.String()), len(sums)+i, e)
	}
	for at := 1; p.kind == pb.Kind_KIND_RESOURCE && at < len(sums); at += 3 {
		p.addColumn(v.sortable(p, label(p.named[at/3].Name)+" in use", "use", sums[at]), func(i int) cell {
			return useCell(&pb.Capacity{InUse: groups[i].Sums[at], Total: groups[i].Sums[at+1], Free: groups[i].Sums[at+2]})
		})
	}
	return nil
}
