package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/chart"
	"github.com/symmatch/symmatch/internal/app/wire"
)

type intentsPage struct {
	Now     time.Time
	Intents []intentRow
	// First and Next link to other pages of the list.
	First, Next string
}

type intentRow struct {
	*pb.Intent
	Badge badge
}

type intentPage struct {
	intentRow
	Now   time.Time
	Graph chart.Graph
	// MoreNodes counts those that the graph leaves out.
	MoreNodes  int
	Shortfalls []shortfall
	Moves      []*pb.Move
	Firings    []*pb.Firing
	// Losses are the members' claims that have ended, each of which called for a repair or was ended by one.
	Losses historyTable
}

// A shortfall is one line of the reasons for which something is not bound.
type shortfall struct {
	*pb.Shortfall
	Indent int
	// Text is the message without the names of the node and the requirement, which the page shows before it.
	Text  string
	Shown []string
}

func intentRowOf(in *pb.Intent) intentRow {
	tones := map[pb.IntentState]string{pb.IntentState_INTENT_STATE_SATISFIED: "good", pb.IntentState_INTENT_STATE_DEGRADED: "bad"}
	return intentRow{in, badge{wire.Word(in.State), cmp.Or(tones[in.State], "warn")}}
}

func (v *visit) intents() (*page, error) {
	resp, err := v.api.ListIntents(v.ctx, &pb.ListIntentsRequest{PageSize: listPageSize, PageToken: v.query.Get("after")})
	if err != nil {
		return nil, err
	}
	p := intentsPage{Now: v.now}
	for _, in := range resp.Intents {
		p.Intents = append(p.Intents, intentRowOf(in))
	}
	if v.query.Get("after") != "" {
		p.First = link("intents")
	}
	if resp.NextPageToken != "" {
		p.Next = link("intents", "after", resp.NextPageToken)
	}
	return &page{title: "Intents", template: "intents", data: p}, nil
}

func (v *visit) intent() (*page, error) {
	const mostMoves = 30
	resp, err := v.api.GetIntent(v.ctx, &pb.GetIntentRequest{Name: v.query.Get("name")})
	if err != nil {
		return nil, err
	}
	in, report := resp.Intent, resp.Intent.Report
	p := intentPage{intentRow: intentRowOf(in), Now: v.now, Moves: first(in.LastRepair.GetMoves(), mostMoves), Firings: first(in.LastRepair.GetFirings(), mostMoves)}
	p.Graph, p.MoreNodes = graphOf(in)
	for _, s := range slices.Concat([]*pb.Shortfall{report.GetReason()}, report.GetOtherReasons(), report.GetUnbound(), report.GetPassedOver()) {
		p.addShortfall(s, 0)
	}
	p.Losses, err = v.lossesOf(in)
	return &page{title: label(in.Name), template: "intent", data: p}, err
}

func (p *intentPage) addShortfall(s *pb.Shortfall, depth int) {
	const mostLines, mostValues, deepestIndent = 30, 4, 6
	if s == nil || len(p.Shortfalls) == mostLines {
		return
	}
	text := strings.TrimPrefix(s.Message, s.Node+"."+s.Requirement+": ")
	p.Shortfalls = append(p.Shortfalls, shortfall{s, min(depth, deepestIndent), text, first(s.Values, mostValues)})
	for _, cause := range s.Causes {
		p.addShortfall(cause, depth+1)
	}
}

// lossesOf reads the history of the members that the intent has, or that its last repair moved.
func (v *visit) lossesOf(in *pb.Intent) (historyTable, error) {
	const mostMembers, mostRows = 40, 20
	var members []string
	for _, m := range in.LastRepair.GetMoves() {
		members = append(members, m.Member)
	}
	for _, b := range in.Report.GetBindings() {
		members = append(members, b.Member)
	}
	var ended []*pb.HistoryEntry
	seen := map[string]bool{"": true}
	for _, member := range members {
		if seen[member] || len(seen) > mostMembers {
			continue
		}
		seen[member] = true
		entries, err := v.recentHistory(&pb.ListHistoryRequest{Request: in.Name + "/" + member})
		if err != nil {
			return historyTable{}, err
		}
		ended = append(ended, entries...)
	}
	slices.SortStableFunc(ended, func(a, b *pb.HistoryEntry) int { return b.Ended.AsTime().Compare(a.Ended.AsTime()) })
	return v.historyTable(first(ended, mostRows)), nil
}

// graphOf draws an intent's nodes, each before its parts, and their providers. It also returns how many nodes it left out.
func graphOf(in *pb.Intent) (g chart.Graph, more int) {
	const mostNodes, mostArrows = 60, 150
	g.Label = "The nodes of " + label(in.Name) + " and their providers"
	nodes := slices.Clone(in.Report.GetNodes())
	lacking := map[string]bool{}
	for _, s := range slices.Concat([]*pb.Shortfall{in.Report.GetReason()}, in.Report.GetOtherReasons()) {
		if name := s.GetNode(); name != "" {
			lacking[name] = true
			if !slices.ContainsFunc(nodes, func(n *pb.Node) bool { return n.Name == name }) {
				nodes = append(nodes, &pb.Node{Name: name})
			}
		}
	}
	parts := map[string][]*pb.Node{}
	for _, n := range nodes {
		parts[n.Inside] = append(parts[n.Inside], n)
	}
	boxOf := map[string]int{}
	var add func(outer string, depth int)
	add = func(outer string, depth int) {
		for _, n := range parts[outer] {
			if len(g.Boxes) == mostNodes {
				return
			}
			box := chart.Box{Name: label(n.Name), Note: label(n.Type), Class: "node", Depth: depth}
			if outer != "" {
				box.Name = label(strings.TrimPrefix(n.Name, outer+"/"))
			}
			if lacking[n.Name] {
				box.Note, box.Class = "not bound", "node lacking"
			}
			boxOf[n.Name], g.Boxes = len(g.Boxes), append(g.Boxes, box)
			add(n.Name, depth+1)
		}
	}
	add("", 0)
	more = len(nodes) - len(g.Boxes)
	replaced := map[string]string{} // by provider, the one that the last repair put it in place of
	for _, m := range in.LastRepair.GetMoves() {
		replaced[m.To] = cmp.Or(m.From, replaced[m.To])
	}
	providerBox := map[string]int{}
	for _, b := range in.Report.GetBindings() {
		from, drawn := boxOf[b.Node]
		if !drawn || len(g.Arrows) == mostArrows {
			continue
		}
		to, known := boxOf[b.Target]
		switch b.Kind {
		case pb.Binding_KIND_TEMPLATE:
			g.Boxes[from].Note, g.Boxes[from].Class = "substituted by "+label(b.Target), "node substituted"
			continue
		case pb.Binding_KIND_PROVIDER:
			if to, known = providerBox[b.Target]; !known {
				to, known = len(g.Boxes), true
				providerBox[b.Target], g.Boxes = to, append(g.Boxes, providerOf(b.Target, replaced[b.Target]))
			}
		}
		if known {
			g.Arrows = append(g.Arrows, chart.Arrow{From: from, To: to, Label: label(b.Requirement)})
		}
	}
	return g, more
}

func providerOf(name, replaced string) chart.Box {
	box := chart.Box{Name: label(name), Link: link("resource", "name", name), Class: "provider", Outside: true}
	if replaced != "" && replaced != name {
		box.Note, box.Class = "in place of "+label(replaced), "provider moved"
	}
	return box
}
