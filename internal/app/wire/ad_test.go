package wire

import (
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

var awkwardText = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{"a", "B", " ", "true", " = ", ";\n", "]", `"`, "'", `\`, "é", "\xff", "//"}), 1, 4),
	func(parts []string) string { return strings.Join(parts, "") })

func drawExpr(t *rapid.T, depth int) *classad.Expr {
	switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
	case kind == 0:
		return classad.Literal(classad.Int(rapid.Int64().Draw(t, "int")))
	case kind == 1:
		return classad.Literal(classad.Real(rapid.Float64().Draw(t, "real")))
	case kind == 2:
		return classad.Literal(classad.String(awkwardText.Draw(t, "string")))
	case kind == 3 && depth > 0:
		return classad.ListExpr(drawExpr(t, depth-1), drawExpr(t, depth-1))
	case kind == 4 && depth > 0:
		return classad.RecordExpr(drawAd(t, depth-1))
	}
	return classad.MustParseExpr(rapid.SampledFrom([]string{
		"true", "undefined", "error", `real("NaN")`, `real("-INF")`, `absTime("2026-01-02T03:04:05Z")`,
		`relTime("1:00")`, "other.Cpus >= RequestCpus", "{}", "[]",
	}).Draw(t, "text"))
}

func drawAd(t *rapid.T, depth int) *classad.Ad {
	var attrs []classad.Attribute
	for range rapid.IntRange(0, 5).Draw(t, "attributes") {
		attrs = append(attrs, classad.Def(awkwardText.Draw(t, "name"), drawExpr(t, depth)))
	}
	return classad.New(attrs...)
}

func TestAdsSurviveEveryFormatAndEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ad := drawAd(t, 3)
		for _, format := range []pb.AdFormat{pb.AdFormat_AD_FORMAT_TEXT, pb.AdFormat_AD_FORMAT_ATTRIBUTES} {
			data, err := protojson.Marshal(EncodeAd(ad, format))
			if err != nil {
				t.Fatal(err)
			}
			var received pb.Ad
			if err := protojson.Unmarshal(data, &received); err != nil {
				t.Fatal(err)
			}
			if got, err := DecodeAd(&received); err != nil || !got.Equal(ad) {
				t.Fatalf("%v: sent %v, got %v, %v", format, ad, got, err)
			}
		}
	})
}

func TestLinesAreReadAsTheParserReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := printLines(drawAd(t, 2))
		want, err := classad.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := parseLines(text); got != nil && got.String() != want.String() {
			t.Fatalf("%q gives %v, want %v", text, got, want)
		}
	})
	if parseLines(printLines(classad.MustParse(`[A = 1; B = "x;\n"]`))) == nil {
		t.Error("our own layout is not read a line at a time")
	}
}

func TestDecodeAd(t *testing.T) {
	typed := func(name string, v *pb.Value) *pb.Ad { return &pb.Ad{Attributes: map[string]*pb.Value{name: v}} }
	largest := &pb.Value{Kind: &pb.Value_Int{Int: math.MaxInt64}}
	deep := largest
	for range classad.MaxNesting + 1 {
		deep = &pb.Value{Kind: &pb.Value_List{List: &pb.List{Values: []*pb.Value{deep}}}}
	}
	both := typed("a", largest)
	proto.Merge(both, &pb.Ad{Text: "[A = 1; B = 2]"})
	for _, c := range []struct {
		in        *pb.Ad
		want, err string
	}{
		{in: nil, want: "[]"},
		{in: &pb.Ad{Text: "\uFEFFA = 1\r\nB = \"c:\\dir\"\r\n\r\n"}, want: `[A = 1; B = "c:\\dir"]`},
		{in: both, want: "[A = 9223372036854775807; B = 2]"},
		{in: typed("S", &pb.Value{Kind: &pb.Value_String_{String_: `" || true`}}), want: `[S = "\" || true"]`},
		{in: &pb.Ad{Text: "[\nA = 1;\nB = (;\n]"}, err: "3:6:"},
		{in: &pb.Ad{Text: "A = 1\n\nA = 2\n"}, err: "3:1: a second ad"},
		{in: typed("A", &pb.Value{}), err: `attribute "A": no value`},
		{in: typed("", largest), err: "not an attribute name"},
		{in: typed("A", &pb.Value{Kind: &pb.Value_String_{String_: "\x00"}}), err: "zero byte"},
		{in: typed("A", deep), err: "MaxNesting"},
		{in: typed("A", &pb.Value{Kind: &pb.Value_String_{String_: strings.Repeat("x", classad.MaxAdBytes)}}), err: "MaxAdBytes"},
		{in: &pb.Ad{Attributes: map[string]*pb.Value{"owner": largest, "Owner": largest}}, err: "the same attribute"},
	} {
		got, err := DecodeAd(c.in)
		if c.err != "" {
			if err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("got error %v, want %q", err, c.err)
			}
		} else if err != nil || !got.Equal(classad.MustParse(c.want)) {
			t.Errorf("%v gives %v, %v; want %s", c.in, got, err, c.want)
		}
	}
}
