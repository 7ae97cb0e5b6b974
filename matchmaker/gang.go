package matchmaker

import (
	"errors"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

// A Gang is requests that get their claims all together or not at all. It is immutable.
type Gang struct {
	tree *gang.Tree
}

// A GangError is a fault in one of the ads given to [NewGang].
type GangError struct {
	Ad      int // its index
	Message string
}

func (e *GangError) Error() string { return e.Message }

// Unwrap returns [ErrInvalid].
func (e *GangError) Unwrap() error { return ErrInvalid }

// NewGang reads requests and the ad, if there is one among them, that arranges them:
//
//	[Name = "shop"; AllOf = {"web", [OneOf = {"pg", "mysql"}], [Optional = "cache"]}]
//
// With no such ad, the gang is all of them. In a member, Gang.web is the resource
// chosen for web. The error is a [*GangError].
func NewGang(ads ...*classad.Ad) (*Gang, error) {
	tree, err := gang.New(ads)
	if fault, ok := errors.AsType[*gang.Error](err); ok {
		return nil, (*GangError)(fault)
	}
	return &Gang{tree}, nil
}

// Ads returns those that it was made from.
func (g *Gang) Ads() []*classad.Ad { return slices.Clone(g.tree.Ads) }

// Equal reports whether two gangs were made from ads that are equal, or print alike:
// an ad that was built gains parentheses when it is stored as text and read back.
func (g *Gang) Equal(other *Gang) bool {
	return slices.EqualFunc(g.tree.Ads, other.tree.Ads, func(a, b *classad.Ad) bool { return a.Equal(b) || a.String() == b.String() })
}

// Name returns that of the gang's ad, or "".
func (g *Gang) Name() string { return g.tree.Name }

// Members returns the names of the requests, in the order given.
func (g *Gang) Members() []string {
	return convert(g.tree.Members, func(m *gang.Member) string { return m.Name })
}

// IsGangAd reports whether a request's ad arranges other requests into a gang.
func IsGangAd(ad *classad.Ad) bool { return gang.IsGang(ad) }
