package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/symmatch/symmatch/matchmaker"
)

// shares is [matchmaker.Shares] as it is printed.
type shares struct {
	Weight float64 `json:"weight"`
	tally
	Accounts []account `json:"accounts"`
	Groups   []group   `json:"groups"`
}

type tally struct {
	Usage   float64 `json:"usage"`
	Claims  int     `json:"claims"`
	Waiting int     `json:"waiting"`
}

type account struct {
	Name         string  `json:"name"`
	Group        string  `json:"group,omitempty"`
	Priority     float64 `json:"priority"`
	RealPriority float64 `json:"real_priority"`
	Factor       float64 `json:"factor"`
	Floor        float64 `json:"floor,omitempty"`
	Ceiling      float64 `json:"ceiling,omitempty"`
	tally
}

type group struct {
	Name          string  `json:"name"`
	Quota         float64 `json:"quota"`
	AcceptSurplus bool    `json:"accept_surplus"`
	tally
	AnyWeight bool          `json:"any_weight,omitempty"`
	Resources []resourceUse `json:"resources,omitempty"`
}

type resourceUse struct {
	Name    string  `json:"name"`
	Usage   float64 `json:"usage"`
	Quota   float64 `json:"quota"`
	Limited bool    `json:"limited"`
}

func sharesOf(from matchmaker.Shares) *shares {
	s := &shares{Weight: from.Weight, tally: tally(from.Tally), Accounts: []account{}, Groups: []group{}}
	for _, a := range from.Accounts {
		s.Accounts = append(s.Accounts, account{a.Name, a.Group, a.Priority, a.RealPriority, a.Terms.Factor, a.Terms.Floor, a.Terms.Ceiling, tally(a.Tally)})
	}
	uses := map[string][]resourceUse{}
	for _, u := range from.Resources {
		uses[u.Group] = append(uses[u.Group], resourceUse{u.Resource, u.Usage, u.Quota, u.Limited})
	}
	for _, g := range from.Groups {
		s.Groups = append(s.Groups, group{g.Name, g.Quota, g.AcceptSurplus, tally(g.Tally), g.AnyWeight, uses[g.Name]})
	}
	return s
}

// figure prints a weight or a priority, to two places at most.
func figure(f float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// optionalFigure prints zero as "-".
func optionalFigure(f float64) string {
	if f == 0 {
		return "-"
	}
	return figure(f)
}

// printSummary prints what was asked, granted and left waiting.
func (s *shares) printSummary(w io.Writer, output string) error {
	if output == outputJSON {
		return writeJSON(w, s)
	}
	t := newTable(w, output, "Kind", "Name", "Asked", "Granted", "Waiting", "Usage", "Allowed")
	row := func(kind, name string, of tally, allowed string) {
		t.row(kind, name, strconv.Itoa(of.Claims+of.Waiting), strconv.Itoa(of.Claims), strconv.Itoa(of.Waiting), figure(of.Usage), allowed)
	}
	for _, a := range s.Accounts {
		row("submitter", a.Name, a.tally, optionalFigure(a.Ceiling))
	}
	for _, g := range s.Groups {
		row("group", g.Name, g.tally, g.quotaText(g.Quota, !g.AnyWeight))
		for _, u := range g.Resources {
			t.row("resource", g.Name+"/"+u.Name, "-", "-", "-", figure(u.Usage), g.quotaText(u.Quota, u.Limited))
		}
	}
	row("pool", "-", s.tally, figure(s.Weight))
	if err := t.flush(); err != nil || output == outputTSV {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe pool is %.0f%% full, by weight.\n", 100*s.Usage/cmp.Or(s.Weight, 1))
	return err
}

// quotaText prints one of a group's quotas, with a "+" if it may be passed.
func (g group) quotaText(quota float64, limited bool) string {
	switch {
	case !limited && quota == 0:
		return "-"
	case !limited || g.AcceptSurplus:
		return figure(quota) + "+"
	}
	return figure(quota)
}
