package state

import (
	"fmt"
	"slices"
	"sync"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// A GangAd is a request that arranges others, and is granted nothing itself. Its members
// are the requests of its own Owner that it names. Whenever it or one of those changes,
// a new GangAd takes its place.
type GangAd struct {
	*Entry
	// Names are those that it lists, whether or not they are in the pool.
	Names []string

	// The tree, or else the fault, is made from the ads when it is first needed.
	assemble sync.Once
	tree     *gang.Tree
	fault    string
}

func (g *GangAd) takes(r *Request) bool {
	return r.Owner == g.Owner && !r.InIntent && !r.IsGangAd && r.Job == nil
}

// GangAd returns the gang ad of a name, or nil.
func (s *State) GangAd(name string) *GangAd {
	g, _ := s.gangAds.Get(name)
	return g
}

// GangsNaming returns the names of the gang ads that list a request.
func (s *State) GangsNaming(request string) []string {
	names, _ := s.gangsNaming.Get(request)
	return names
}

// GangOf returns the earliest gang that a request is a member of, or nil.
func (s *State) GangOf(r *Request) (first *GangAd) {
	for _, name := range s.GangsNaming(r.Name) {
		if g := s.GangAd(name); g.takes(r) && (first == nil || g.Place < first.Place) {
			first = g
		}
	}
	return first
}

// MembersOf returns those of a gang's members that are in the pool.
func (s *State) MembersOf(g *GangAd) []*Request {
	var members []*Request
	for _, name := range g.Names {
		if r := s.Request(name); r != nil && s.GangOf(r) == g {
			members = append(members, r)
		}
	}
	return members
}

// Assemble returns a gang that is whole and sound, or else says what is wrong with it.
func (s *State) Assemble(g *GangAd) (tree *gang.Tree, fault string) {
	g.assemble.Do(func() { g.tree, g.fault = s.assemble(g) })
	return g.tree, g.fault
}

func (s *State) assemble(g *GangAd) (*gang.Tree, string) {
	ads := []*classad.Ad{g.Ad}
	for _, name := range g.Names {
		r := s.Request(name)
		switch {
		case r == nil:
			return nil, fmt.Sprintf("it names %q, which is not in the pool", name)
		case r.Job != nil:
			return nil, fmt.Sprintf("it names %q, which is an array or a multi-host job", name)
		case !g.takes(r):
			return nil, fmt.Sprintf("it names %q, which is a gang, part of an intent, or another owner's", name)
		case s.GangOf(r) != g:
			return nil, fmt.Sprintf("it names %q, which is a member of the gang %s", name, s.GangOf(r).Name)
		case r.Claim == 0 && !r.Waits():
			return nil, fmt.Sprintf("its member %q is not idle, or is set aside", name)
		}
		ad := r.Ad
		if own, _ := identity.Of(ad); own != name {
			ad = ad.With(classad.Attr("Name", classad.String(name)))
		}
		ads = append(ads, ad)
	}
	tree, err := gang.New(ads)
	if err != nil {
		return nil, err.Error()
	}
	return tree, ""
}

// updateGangs brings the gangs up to a request that has come, changed or, if r is nil, gone.
func (w *Writer) updateGangs(name string, r *Request) {
	w.resetGangsNaming(name)
	if old, ok := w.gangAds.Delete(name); ok {
		for _, member := range old.Names {
			w.setGangsNaming(member, slices.DeleteFunc(slices.Clone(w.GangsNaming(member)), func(g string) bool { return g == name }))
		}
	}
	if r != nil && r.IsGangAd {
		g := &GangAd{Entry: new(r.Entry()), Names: gang.Named(r.Ad)}
		w.gangAds.Set(name, g)
		for _, member := range g.Names {
			w.setGangsNaming(member, append(slices.Clip(w.GangsNaming(member)), name))
		}
	}
}

func (w *Writer) setGangsNaming(member string, gangs []string) {
	if len(gangs) == 0 {
		w.gangsNaming.Delete(member)
	} else {
		w.gangsNaming.Set(member, gangs)
	}
	w.resetGangsNaming(member)
}

// resetGangsNaming has the gangs that list a request assembled again.
func (w *Writer) resetGangsNaming(member string) {
	for _, name := range w.GangsNaming(member) {
		old := w.GangAd(name)
		w.gangAds.Set(name, &GangAd{Entry: old.Entry, Names: old.Names})
	}
}
