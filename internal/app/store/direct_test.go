package store

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/adtable"
	"github.com/symmatch/symmatch/internal/app/store/internal/storepb"
	"github.com/symmatch/symmatch/matchmaker"
)

// blankSome sets about a third of a struct's fields to zero.
func blankSome(random *rand.Rand, v any) {
	for _, field := range reflect.ValueOf(v).Elem().Fields() {
		if random.IntN(3) == 0 {
			field.SetZero()
		}
	}
}

// usualChange returns an ad or a grant of the first format.
func usualChange(random *rand.Rand) Change {
	owners := []string{"ada", ""}[:random.IntN(3)]
	if random.IntN(2) == 0 {
		c := filled[matchmaker.Advertised](random)
		c.Entry.Kind = matchmaker.Kind(1 + random.IntN(2))
		for i := range random.IntN(3) * 100 { // so that some lengths take two bytes
			c.Entry.Ad = c.Entry.Ad.With(classad.Attr(string(rune('一'+i)), classad.Int(int64(i))))
		}
		blankSome(random, &c.Entry.Advert)
		blankSome(random, &c.Entry)
		return Change{What: c, Owners: owners}
	}
	claim := filled[matchmaker.Claim](random)
	claim.Part, claim.Duration, claim.Rank = nil, 0, []float64{1, math.Copysign(0, -1)}[random.IntN(2)]
	blankSome(random, &claim.Amounts[0])
	blankSome(random, &claim)
	return Change{What: matchmaker.Granted{Claim: claim}, Claim: &claim, Owners: owners}
}

func TestDirectChangesAreThoseOfTheGeneratedCode(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		change := usualChange(random)
		var ads adtable.Writer
		var w fieldWriter
		if !w.writeDirectly(&change, &ads) {
			t.Fatalf("seed %d: %v is not written directly", seed, change)
		}
		message, err := encodeChange(change, &ads)
		check(t, err)
		want, err := proto.Marshal(message)
		check(t, err)
		if format := formatOfFields(&storepb.Record{Changes: []*storepb.Change{message}}); !bytes.Equal(w.data, want) || format != firstFormat {
			t.Fatalf("seed %d: wrote\n%q, want in format %d\n%q", seed, w.data, format, want)
		}

		table, err := adtable.Parse(ads.Names, ads.Definitions)
		check(t, err)
		// All but the first are damaged, and may be left to the generated code.
		for round := range 20 {
			data := slices.Clone(want)
			if at := random.IntN(len(data)); round%2 == 1 {
				data[at] ^= 1 << random.IntN(8)
			} else if round > 0 {
				data = data[:at]
			}
			got, ok := (&directReader{ads: table, words: map[string]string{}}).read(data)
			if !ok && round > 0 {
				continue
			}
			check(t, proto.Unmarshal(data, message))
			plain, err := decodeChange(message, table)
			check(t, err)
			if diff := cmp.Diff(plain, got, asPrinted, cmpopts.EquateNaNs()); !ok || diff != "" {
				t.Fatalf("seed %d, round %d: read %v (-generated +direct):\n%s", seed, round, ok, diff)
			}
		}
	}
}

func TestDecodeAllKeepsTheOrderAndStopsAtAnError(t *testing.T) {
	const damagedAt = 30
	stored := func(yield func([]byte, error) bool) {
		for i := range uint64(2 * damagedAt) {
			data, err := Encode(&Record{Revision: Revision{1, i}})
			if i == damagedAt {
				data = data[:len(data)-1]
			}
			if !yield(data, err) {
				return
			}
		}
	}
	var count uint64
	var errs []error
	for next, err := range DecodeAll(stored) {
		if err != nil {
			errs = append(errs, err)
		} else if next.Revision.Counter == count {
			count++
		}
	}
	if count != damagedAt || len(errs) != 1 {
		t.Errorf("%d records in order, and the errors %v", count, errs)
	}
}
