package server_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// advertiseAll gives a new server some ads, and returns the results and what the pool then holds.
// It also counts the tables that were answered. The client's requests first go through edit.
func advertiseAll(t *testing.T, ads []*classad.Ad, edit func(*pb.AdvertiseRequest)) (outcome []string, tables int) {
	st.InBubble(t, func(t *testing.T, b *st.Bubble) {
		s := b.Start(st.Config(t), nil)
		c := b.Dial(client.Options{Dial: []grpc.DialOption{grpc.WithChainUnaryInterceptor(
			func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, call grpc.UnaryInvoker, opts ...grpc.CallOption) error {
				sent, ok := req.(*pb.AdvertiseRequest)
				if !ok {
					return call(ctx, method, req, reply, conn, opts...)
				}
				sent = proto.CloneOf(sent)
				edit(sent)
				err := call(ctx, method, sent, reply, conn, opts...)
				if err == nil && sent.Table != nil {
					tables++
				}
				return err
			})}})
		for result, err := range c.AdvertiseAll(t.Context(), client.Terms{Kind: st.Resource}, ads) {
			outcome = append(outcome, st.Must(result, err)(t).Name+" "+result.Failure.GetMessage())
		}
		for _, entry := range s.Entries(st.Resource) {
			outcome = append(outcome, entry.Ad.Text)
		}
	})
	return outcome, tables
}

func TestATableOfAdsDoesWhatTheirTextDoes(t *testing.T) {
	var ads []*classad.Ad
	for i := range 1100 {
		ads = append(ads, classad.MustParse(st.Plain(fmt.Sprint("n", i%1050), fmt.Sprintf(`'odd name' = "\"%d\377"; Rank = other.Bid * %d`, i, i%3))))
	}
	ads[5] = classad.MustParse("[Cpus = 1]")
	unreadable := slices.Clone(ads)
	unreadable[1020] = ads[0].With(classad.Attr("Zero", classad.String("\x00")))
	for wantTables, ads := range map[int][]*classad.Ad{2: ads, 1: unreadable} {
		got, tables := advertiseAll(t, ads, func(*pb.AdvertiseRequest) {})
		// The first release does not know the field, so the client turns to text.
		want, _ := advertiseAll(t, ads, func(req *pb.AdvertiseRequest) { req.Table = nil })
		if tables != wantTables || len(got) < 2*1048 || !slices.Equal(got, want) {
			t.Errorf("%d tables (want %d) gave %d results and ads, and text gave %d; equal: %v", tables, wantTables, len(got), len(want), slices.Equal(got, want))
		}
	}
}

func TestAFaultyTableIsRefusedWhole(t *testing.T) {
	s := st.Start(t, st.Config(t))
	good := &pb.AdRow{Names: []uint32{0}, Definitions: []uint32{1}}
	for message, spoil := range map[string]func(*pb.AdvertiseRequest){
		"not both":              func(r *pb.AdvertiseRequest) { r.Ads = []*pb.Ad{{}} },
		"one call takes 1000":   func(r *pb.AdvertiseRequest) { r.Table.Ads = slices.Repeat(r.Table.Ads, 1001) },
		"not an attribute name": func(r *pb.AdvertiseRequest) { r.Table.Names = append(r.Table.Names, nil) },
		"definition 2: ":        func(r *pb.AdvertiseRequest) { r.Table.Definitions = []byte("1\n1 +\n") },
		"ad 1: an ad refers":    func(r *pb.AdvertiseRequest) { r.Table.Names = nil },
		"ad 2: an ad refers":    func(r *pb.AdvertiseRequest) { r.Table.Ads = append(r.Table.Ads, &pb.AdRow{Names: good.Names}) },
		"count from 1":          func(r *pb.AdvertiseRequest) { r.Table.Ads[0] = &pb.AdRow{Names: good.Names, Definitions: []uint32{0}} },
		"max_request_bytes": func(r *pb.AdvertiseRequest) {
			r.Table.Definitions, r.Table.Ads = []byte(classad.Quote(strings.Repeat("x", 20_000))+"\n"), slices.Repeat(r.Table.Ads, 1000)
		},
	} {
		req := &pb.AdvertiseRequest{Kind: st.Resource, Table: &pb.AdTable{Names: [][]byte{[]byte("Name")}, Definitions: []byte("\"a\"\n"), Ads: []*pb.AdRow{good}}}
		spoil(req)
		if _, err := s.Advertise(t.Context(), req); client.Reason(err) != client.ReasonBadField || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	same(t, "the resources", s.Names(st.Resource))
}
