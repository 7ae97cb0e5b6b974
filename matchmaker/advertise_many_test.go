package matchmaker_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func TestAdvertisingManyGoesPastARefusal(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.must(p.AdvertiseRequests(p.now, simple("job", "Rank = other.Cpus")))
	changes, err := p.AdvertiseResources(p.now, simple("a", "Cpus = 1"), classad.MustParse("[Cpus = 4]"), simple("b", "Cpus = 2"))
	if len(changes) != 2 || !errors.Is(err, mm.ErrInvalid) || !strings.HasPrefix(err.Error(), "ad 2 of 3: ") {
		t.Fatalf("got %v, %v", changes, err)
	}
	equal(t, p.negotiate(), map[string]string{"job": "b"})
}
