// Package wire holds what the server and its clients must agree on beyond the
// .proto files: how ads travel, how large a message may be, and how credentials
// are read.
package wire

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

const (
	// MaxMessageBytes is the most that a gRPC peer takes unless told otherwise.
	MaxMessageBytes = 4 << 20
	// PageBytes is where a batch or a page is cut. The item that passes it is at
	// most an ad, so the whole stays under MaxMessageBytes.
	PageBytes = 1 << 20
	// MaxBatch is the most items in one batch or page.
	MaxBatch = 1000
	// MaxRows is the most rows or groups in one page of a table, which may cost a pass over the pool however small it is.
	MaxRows = 20_000
)

// maxTypedDepth keeps answers inside the nesting that protobuf's libraries for C++
// and Python accept. What is deeper travels as expression text.
const maxTypedDepth = 16

// EncodeAd writes an ad in a format. It returns nil for any format but text and
// attributes.
func EncodeAd(ad *classad.Ad, format pb.AdFormat) *pb.Ad {
	switch format {
	case pb.AdFormat_AD_FORMAT_TEXT:
		return &pb.Ad{Text: printLines(ad)}
	case pb.AdFormat_AD_FORMAT_ATTRIBUTES:
		return encodeAttributes(ad, 0)
	default:
		return nil
	}
}

// EncodeValue writes a value as an attribute's would be.
func EncodeValue(v classad.Value) *pb.Value { return encodeValue(classad.Literal(v), 0) }

// DecodeValue is the reverse of [EncodeValue].
func DecodeValue(in *pb.Value) (classad.Value, error) {
	e, err := decodeValue(in, 0)
	if err != nil {
		return classad.Error(), err
	}
	return classad.New().Eval(e), nil
}

func encodeAttributes(ad *classad.Ad, depth int) *pb.Ad {
	out := &pb.Ad{Attributes: make(map[string]*pb.Value, ad.Len())}
	var unfit []classad.Attribute
	for name, def := range ad.All() {
		if utf8.ValidString(name.String()) {
			out.Attributes[name.String()] = encodeValue(def, depth)
		} else {
			unfit = append(unfit, classad.Attribute{Name: name, Expr: def})
		}
	}
	if unfit != nil {
		out.Text = classad.New(unfit...).String()
	}
	return out
}

func encodeValue(e *classad.Expr, depth int) *pb.Value {
	switch {
	case e.Op() == classad.OpList && depth < maxTypedDepth:
		list := &pb.List{}
		for _, item := range e.Operands() {
			list.Values = append(list.Values, encodeValue(item, depth+1))
		}
		return &pb.Value{Kind: &pb.Value_List{List: list}}
	case e.Op() == classad.OpRecord && depth < maxTypedDepth:
		return &pb.Value{Kind: &pb.Value_Record{Record: encodeAttributes(e.Record(), depth+1)}}
	case e.Op() == classad.OpLiteral:
		v, _ := e.Constant()
		if b, ok := v.AsBool(); ok {
			return &pb.Value{Kind: &pb.Value_Bool{Bool: b}}
		}
		if i, ok := v.AsInt(); ok {
			return &pb.Value{Kind: &pb.Value_Int{Int: i}}
		}
		if f, ok := v.AsNumber(); ok {
			return &pb.Value{Kind: &pb.Value_Real{Real: f}}
		}
		if s, ok := v.AsString(); ok && utf8.ValidString(s) {
			return &pb.Value{Kind: &pb.Value_String_{String_: s}}
		}
	}
	return &pb.Value{Kind: &pb.Value_Expr{Expr: e.String()}}
}

// DecodeAd reads an ad and holds it to the limits of package classad. A nil
// message is an empty ad.
func DecodeAd(in *pb.Ad) (*classad.Ad, error) {
	ad, err := decodeAd(in, 0)
	if err != nil {
		return nil, err
	}
	if err := ad.Validate(); err != nil {
		return nil, err
	}
	return ad, nil
}

func decodeAd(in *pb.Ad, depth int) (*classad.Ad, error) {
	ad, err := parseText(in.GetText())
	if err != nil || len(in.GetAttributes()) == 0 {
		return ad, err
	}
	if len(in.Attributes) > classad.MaxAttributes {
		return nil, classad.ErrAttributes
	}
	attrs := make([]classad.Attribute, 0, len(in.Attributes))
	spelled := make(map[classad.Key]string, len(in.Attributes))
	for _, text := range slices.Sorted(maps.Keys(in.Attributes)) {
		if text == "" || strings.Contains(text, "\x00") {
			return nil, fmt.Errorf("%.40q is not an attribute name", text)
		}
		name := classad.NewName(text)
		if other, twice := spelled[name.Key()]; twice {
			return nil, fmt.Errorf("%.40q and %.40q are the same attribute, as case is ignored", other, text)
		}
		spelled[name.Key()] = text
		def, err := decodeValue(in.Attributes[text], depth)
		if err != nil && depth == 0 {
			err = fmt.Errorf("attribute %.40q: %w", text, err)
		}
		if err != nil {
			return nil, err
		}
		attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
	}
	return ad.With(attrs...), nil
}

func decodeValue(in *pb.Value, depth int) (*classad.Expr, error) {
	if depth > classad.MaxNesting {
		return nil, classad.ErrNesting
	}
	switch v := in.GetKind().(type) {
	case *pb.Value_Bool:
		return classad.Literal(classad.Bool(v.Bool)), nil
	case *pb.Value_Int:
		return classad.Literal(classad.Int(v.Int)), nil
	case *pb.Value_Real:
		return classad.Literal(classad.Real(v.Real)), nil
	case *pb.Value_String_:
		if strings.Contains(v.String_, "\x00") {
			return nil, errors.New("a zero byte, which a ClassAd cannot hold")
		}
		return classad.Literal(classad.String(v.String_)), nil
	case *pb.Value_Expr:
		return classad.ParseExpr(v.Expr)
	case *pb.Value_List:
		items := make([]*classad.Expr, len(v.List.GetValues()))
		for i, item := range v.List.GetValues() {
			var err error
			if items[i], err = decodeValue(item, depth+1); err != nil {
				return nil, err
			}
		}
		return classad.ListExpr(items...), nil
	case *pb.Value_Record:
		ad, err := decodeAd(v.Record, depth+1)
		if err != nil {
			return nil, err
		}
		return classad.RecordExpr(ad), nil
	default:
		return nil, errors.New("no value: set bool, int, real, string, expr, list or record")
	}
}
