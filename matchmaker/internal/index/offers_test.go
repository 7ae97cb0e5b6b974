package index_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A shop is a random pool whose requests share orders, test lists and read the fields of records.
type shop struct {
	*rand.Rand
	x    *index.Searcher
	rows []index.Resource
}

func (s *shop) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *shop) word() string { return s.pick("a", "A", "b", "c", "ab", "a b", `b\013`, "", "é", "1") }

func (s *shop) words() string {
	var text strings.Builder
	for range s.IntN(4) {
		text.WriteString(s.word() + s.pick(",", ", ", " ", `\t`, ";"))
	}
	return `"` + text.String() + s.word() + `"`
}

func (s *shop) set(row int) {
	s.rows[row] = index.Resource{}
	if s.IntN(10) > 0 {
		list := fmt.Sprintf(`{"%s", %s}`, s.word(), s.pick(s.words(), s.words(), "1", "undefined"))
		ad := classad.MustParse(fmt.Sprintf("[Size = %d; Price = %v; Labels = %s; Tags = %s; Rank = %s; Requirements = %s]",
			s.IntN(8), s.NormFloat64(), s.pick(s.words(), s.words(), s.words(), list, "undefined"), s.pick(list, list, list, s.words()),
			s.pick("0", "Size % 2", "other.Source.Trust * Size"),
			s.pick("true", "other.Source.Trust < Size", "Source.Team =!= Labels", "Price < 1 ? other.Source.Trust > 0 : Size > 3")))
		s.rows[row] = index.Resource{Name: fmt.Sprint("r", s.IntN(100), "-", row), Ledger: capacity.New(ad), Free: s.IntN(5) > 0}
	}
	s.x.Set(index.Row(row), s.rows[row])
}

func (s *shop) request() *classad.Ad {
	listTest := func() string {
		return fmt.Sprintf("%s%s(%s, other.%s)", s.pick("", "", "!"),
			s.pick("member", "identicalMember", "stringListMember", "stringListIMember", "stringListSubsetMatch", "stringListISubsetMatch"),
			s.pick(`"`+s.word()+`"`, s.words(), "Source.Team", "1", "undefined"), s.pick("Labels", "Tags"))
	}
	return classad.MustParse(fmt.Sprintf(`[Source = %s; Requirements = other.Size >= %d && %s; Rank = %s]`,
		s.pick(fmt.Sprintf(`[Team = "%s"; Trust = %d]`, s.word(), s.IntN(3)), "[Trust = other.Size / 3]", "[Team = Trust; Trust = 1]", "1"),
		s.IntN(8), s.pick(listTest(), listTest()+" =?= false", "true"),
		s.pick("0", "other.Size", "-other.Price", "1e6 + other.Price", "-0.0 * other.Price", "stringListMember(Source.Team, other.Labels) * 9 + other.Price")))
}

// offers returns what evaluating pair by pair gives.
func (s *shop) offers(request *classad.Ad) (offers []index.Candidate) {
	c := pairing.New()
	for row, r := range s.rows {
		if !r.Free {
			continue
		}
		if c.Bind(request, r.Ledger.Ad()); c.Matches() {
			offer := index.Candidate{Row: index.Row(row), Name: r.Name}
			offer.Keys[index.RequestRank] = pairing.RankOf(c.Attr(pairing.Left, pairing.Rank))
			offer.Keys[index.ResourceRank] = pairing.RankOf(c.Attr(pairing.Right, pairing.Rank))
			offers = append(offers, offer)
		}
	}
	slices.SortFunc(offers, index.Candidate.Compare)
	return offers
}

func TestOffersAgreeWithPairs(t *testing.T) {
	for seed := range uint64(4) {
		s := &shop{Rand: rand.New(rand.NewPCG(seed, 0)), x: index.NewSearcher(index.Options{}), rows: make([]index.Resource, 200*(1+seed))}
		for row := range s.rows {
			s.set(row)
		}
		requests := []*classad.Ad{s.request()}
		for range 400 {
			if s.IntN(3) == 0 {
				requests = append(requests, s.request())
			}
			ad := requests[max(len(requests)-1-s.IntN(6), 0)]
			want, r := s.offers(ad), index.NewRequest(ad)
			most := []int{1, 1, 3, 40, len(s.rows)}[s.IntN(5)]
			var got []index.Candidate
			for c := range s.x.Offers(&r) {
				if got = append(got, c); len(got) == most {
					break
				}
			}
			if want = want[:min(most, len(want))]; !slices.Equal(got, want) {
				t.Fatalf("seed %d: %v is offered\n%v, want\n%v", seed, ad, got, want)
			}
			if len(got) > 0 {
				s.set(int(got[0].Row))
			}
			for range []int{0, 0, 0, 0, 1, 2, 5, 30}[s.IntN(8)] * s.IntN(4) {
				s.set(s.IntN(len(s.rows)))
			}
		}
	}
}
