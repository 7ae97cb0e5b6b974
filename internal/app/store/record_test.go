package store

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

var everyChange = []matchmaker.Change{
	matchmaker.Advertised{}, matchmaker.Patched{}, matchmaker.Removed{}, matchmaker.Cordoned{}, matchmaker.SetAside{},
	matchmaker.Granted{}, matchmaker.Accepted{}, matchmaker.Preempted{}, matchmaker.Ended{}, matchmaker.BackedOff{},
	matchmaker.Held{}, matchmaker.AccountSet{}, matchmaker.Numbered{}, matchmaker.IntentApplied{}, matchmaker.IntentRepaired{}, matchmaker.IntentDeleted{},
	matchmaker.Progressed{}, matchmaker.Reserved{}, matchmaker.Overridden{},
}

func TestEveryChangeOfThePoolIsListed(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../../../matchmaker/change.go", nil, 0)
	check(t, err)
	ast.Inspect(file, func(n ast.Node) bool {
		if spec, ok := n.(*ast.TypeSpec); ok && spec.Name.IsExported() {
			listed := func(c matchmaker.Change) bool { return reflect.TypeOf(c).Name() == spec.Name.Name }
			if _, isStruct := spec.Type.(*ast.StructType); isStruct && !slices.ContainsFunc(everyChange, listed) {
				t.Errorf("matchmaker.%s needs a record, and a place in everyChange", spec.Name)
			}
		}
		return true
	})
}

func randomAttributes(random *rand.Rand) []classad.Attribute {
	definitions := []string{"1", "1.0", `"a\nb\377"`, `"A"`, `"a"`, "other.Cpus >= 2", "OTHER.cpus >= 2", "{1, [x = y]}"}
	var attrs []classad.Attribute
	for _, i := range random.Perm(5)[:1+random.IntN(5)] {
		name := []string{"Cpus", "Rank", "odd\nname\xff", "a", "B"}[i]
		attrs = append(attrs, classad.Def(name, classad.MustParseExpr(definitions[random.IntN(len(definitions))])))
	}
	return attrs
}

// fill sets every field, so that one which the store leaves out is noticed.
func fill(random *rand.Rand, v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = time.Unix(0, 1+random.Int64N(1<<62))
		return
	case **classad.Ad:
		*p = classad.New(randomAttributes(random)...)
		return
	case **matchmaker.Gang:
		*p, _ = matchmaker.NewGang(classad.New(randomAttributes(random)...), classad.New(randomAttributes(random)...))
		return
	case *classad.Value:
		*p = classad.List(classad.String("\xff"), classad.Int(random.Int64()))
		return
	case *matchmaker.IntentState:
		*p = matchmaker.IntentDegraded
		return
	case **matchmaker.Repair: // no part of the state
		return
	case *[]classad.Attribute:
		*p = randomAttributes(random)
		(*p)[0].Expr = nil
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if fill(random, v.Field(i)); v.Type().Field(i).Name == "Owner" { // an identity, which is UTF-8
				v.Field(i).SetString("ada")
			}
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			fill(random, v.Index(i))
		}
	case kind == reflect.String:
		v.SetString(fmt.Sprint("\xff", random.Int()))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1 + random.Int64N(100))
	case v.CanUint():
		v.SetUint(1 + random.Uint64N(100))
	default:
		v.SetFloat(random.Float64())
	}
}

func filled[T any](random *rand.Rand) (v T) {
	fill(random, reflect.ValueOf(&v).Elem())
	return v
}

func randomChange(random *rand.Rand, like matchmaker.Change) Change {
	v := reflect.New(reflect.TypeOf(like)).Elem()
	fill(random, v)
	change, claim := Change{What: v.Interface().(matchmaker.Change), Owners: []string{"ada", ""}}, filled[matchmaker.Claim](random)
	switch c := change.What.(type) {
	case matchmaker.Granted:
		claim = c.Claim
	case matchmaker.Accepted:
		claim.ID = c.Claim
	case matchmaker.Preempted:
		claim.ID, claim.PreemptedFor, claim.EndsAt = c.Claim, c.For, c.EndsAt
	case matchmaker.Ended:
		claim.ID = c.Claim
	case matchmaker.IntentRepaired:
		change.Intent = &pb.IntentEvent{Intent: &pb.Intent{Name: "shop"}}
		return change
	default:
		return change
	}
	change.Claim = &claim
	return change
}

var asPrinted = cmp.Options{
	protocmp.Transform(),
	cmp.Transformer("ad", (*classad.Ad).String),
	cmp.Transformer("attribute", func(a classad.Attribute) string { return a.Name.String() + classad.New(a).String() }),
}

func TestRecordsKeepEveryField(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		want := &Record{
			Revision: filled[Revision](random), Time: filled[time.Time](random),
			Operations: filled[[]Operation](random), Departures: filled[[]matchmaker.Removed](random),
		}
		for _, like := range slices.Repeat(everyChange, 4) {
			want.Changes = append(want.Changes, randomChange(random, like))
		}
		data, err := Encode(want)
		check(t, err)
		got, err := Decode(data)
		check(t, err)
		if diff := cmp.Diff(want, got, asPrinted); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, diff)
		}
	}
}

func TestPartsAddUpAndShareExpressions(t *testing.T) {
	policy := classad.Def("Requirements", classad.MustParseExpr("other.Cpus > 2"))
	whole := &Record{Revision: Revision{1, 2}}
	for i := range 50 {
		ad := classad.New(policy, classad.Attr("Bulk", classad.String(strings.Repeat("x", 100_000+i))))
		whole.Changes = append(whole.Changes, Change{What: matchmaker.Advertised{Entry: matchmaker.Entry{Advert: matchmaker.Advert{Ad: ad}}}})
	}
	var got []Change
	parts := 0
	for data, err := range EncodeParts(whole) {
		check(t, err)
		part, err := Decode(data)
		check(t, err)
		got, parts = append(got, part.Changes...), parts+1
	}
	if parts < 4 || !cmp.Equal(whole.Changes, got, asPrinted) {
		t.Fatalf("%d parts with %d changes", parts, len(got))
	}
	requirements := func(c Change) *classad.Expr { return c.What.(matchmaker.Advertised).Entry.Ad.Lookup(policy.Name) }
	if requirements(got[0]) != requirements(got[49]) {
		t.Error("the first ad and the last have trees of their own")
	}
}
