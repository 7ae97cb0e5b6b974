package state

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// The limits on a job.
const (
	// MaxArraySize is the most tasks of one array.
	MaxArraySize = 10_000_000
	// MaxRunningTasks is the most of them that have claims at one time.
	MaxRunningTasks = 1_000_000
	// MaxJobHosts is the most that MinHosts and MaxHosts may be.
	MaxJobHosts = 100_000
	// MaxLevels is the most entries of PlaceWithin.
	MaxLevels = 8
)

// Anywhere is the level of PlaceWithin at which the whole pool is one domain.
const Anywhere = "*"

var (
	attrArraySize   = classad.NewName("ArraySize")
	attrMinHosts    = classad.NewName("MinHosts")
	attrMaxHosts    = classad.NewName("MaxHosts")
	attrPlaceWithin = classad.NewName("PlaceWithin")
	attrPlaceAcross = classad.NewName("PlaceAcross")
)

// A Shape is what a request's ad says about how many claims it wants, and where. Shapes can be compared with ==.
type Shape struct {
	// Tasks is the size of an array, and 0 for any other request.
	Tasks int
	// MinHosts and MaxHosts are 1 in an array.
	MinHosts, MaxHosts int
	// Within holds the attributes of PlaceWithin, and then empty strings.
	Within [MaxLevels]string
	Across string
}

// single is the shape of a request that takes one claim, anywhere.
var single = Shape{MinHosts: 1, MaxHosts: 1}

// IsSingle reports whether it is the shape of an ordinary request.
func (s *Shape) IsSingle() bool { return *s == single }

// HasTopology reports whether it matters where the claims are in relation to each other.
func (s *Shape) HasTopology() bool { return s.Within[0] != "" || s.Across != "" }

// Levels returns the attributes whose domains are tried, in order. There is at least one.
func (s *Shape) Levels() []string {
	count := 0
	for count < MaxLevels && s.Within[count] != "" {
		count++
	}
	if count == 0 {
		return []string{Anywhere}
	}
	return s.Within[:count]
}

// ShapeOf reads a request. Its attributes are evaluated in that ad alone, and one that is undefined is absent.
func ShapeOf(ad *classad.Ad) (Shape, error) {
	var s Shape
	err := cmp.Or(
		readCount(ad, attrArraySize, MaxArraySize, "MaxArraySize", &s.Tasks),
		readCount(ad, attrMinHosts, MaxJobHosts, "MaxJobHosts", &s.MinHosts),
		readCount(ad, attrMaxHosts, MaxJobHosts, "MaxJobHosts", &s.MaxHosts),
		s.readWithin(ad), s.readAcross(ad))
	s.MinHosts = cmp.Or(s.MinHosts, 1)
	s.MaxHosts = cmp.Or(s.MaxHosts, s.MinHosts)
	switch {
	case err != nil:
		return single, err
	case s.MaxHosts < s.MinHosts:
		return single, fmt.Errorf("MaxHosts is %d, which is below MinHosts, %d", s.MaxHosts, s.MinHosts)
	case s.Tasks > 0 && s.MaxHosts > 1:
		return single, errors.New("ArraySize cannot go with MinHosts or MaxHosts above 1, as each task gets one claim; advertise each multi-host job by itself")
	}
	return s, nil
}

func readCount(ad *classad.Ad, name classad.Name, most float64, limit string, count *int) error {
	v := Own(ad, name)
	n, _ := v.AsNumber()
	switch kind := v.Kind(); {
	case v.IsUndefined():
		return nil
	case kind != classad.KindInt && kind != classad.KindReal || n < 1 || n != math.Trunc(n):
		return fmt.Errorf("%v is %.80v; it must be a whole number, 1 or more", name, v)
	case n > most:
		return fmt.Errorf("%v is %v, which is more than %.0f (limit %s)", name, v, most, limit)
	}
	*count = int(n)
	return nil
}

// attributeIn returns the name of a resource's attribute that an expression gives as a string.
func attributeIn(ad *classad.Ad, e *classad.Expr) (string, bool) {
	name, _ := capacity.Alone(ad, e).AsString()
	return name, name != "" && !strings.ContainsAny(name, " ,")
}

func (s *Shape) readWithin(ad *classad.Ad) error {
	def := ad.Lookup(attrPlaceWithin)
	if def == nil {
		return nil
	}
	levels := []*classad.Expr{def}
	if list, ok := Own(ad, attrPlaceWithin).AsList(); ok {
		levels = nil
		for _, v := range list {
			levels = append(levels, classad.Literal(v))
		}
	}
	if v, constant := def.Constant(); constant && v.IsUndefined() {
		return nil
	}
	if len(levels) > MaxLevels {
		return fmt.Errorf("PlaceWithin has more than %d entries (limit MaxLevels)", MaxLevels)
	}
	for i, level := range levels {
		name, ok := attributeIn(ad, level)
		if !ok {
			return fmt.Errorf(`PlaceWithin has %.80v; it must list names of attributes in quotes, such as {"Leaf", "Zone"}`, level)
		}
		if name == Anywhere && i < len(levels)-1 {
			return errors.New(`PlaceWithin has entries after "*", which allows anywhere and must come last`)
		}
		s.Within[i] = name
	}
	return nil
}

func (s *Shape) readAcross(ad *classad.Ad) error {
	def := ad.Lookup(attrPlaceAcross)
	if v, constant := def.Constant(); def == nil || constant && v.IsUndefined() {
		return nil
	}
	name, ok := attributeIn(ad, def)
	if !ok || name == Anywhere {
		return fmt.Errorf(`PlaceAcross is %.80v; it must be the name of one attribute in quotes, such as "Rack"`, def)
	}
	s.Across = name
	return nil
}
