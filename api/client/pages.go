package client

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// QueryAll yields the entries of every page of a query. An error comes last.
func (c *Client) QueryAll(ctx context.Context, req *pb.QueryRequest) iter.Seq2[*pb.Entry, error] {
	return allPages(req, func(page *pb.QueryRequest) ([]*pb.Entry, string, error) {
		resp, err := c.Query(ctx, page)
		return resp.GetEntries(), resp.GetNextPageToken(), err
	})
}

// ListAllOverrides yields the overrides of every page. An error comes last.
func (c *Client) ListAllOverrides(ctx context.Context, req *pb.ListOverridesRequest) iter.Seq2[*pb.Override, error] {
	return allPages(req, func(page *pb.ListOverridesRequest) ([]*pb.Override, string, error) {
		resp, err := c.ListOverrides(ctx, page)
		return resp.GetOverrides(), resp.GetNextPageToken(), err
	})
}

// ListAllClaims yields the claims of every page. An error comes last.
func (c *Client) ListAllClaims(ctx context.Context, req *pb.ListClaimsRequest) iter.Seq2[*pb.Claim, error] {
	return allPages(req, func(page *pb.ListClaimsRequest) ([]*pb.Claim, string, error) {
		resp, err := c.ListClaims(ctx, page)
		return resp.GetClaims(), resp.GetNextPageToken(), err
	})
}

// ListAllIntents yields the intents of every page. An error comes last.
func (c *Client) ListAllIntents(ctx context.Context, req *pb.ListIntentsRequest) iter.Seq2[*pb.Intent, error] {
	return allPages(req, func(page *pb.ListIntentsRequest) ([]*pb.Intent, string, error) {
		resp, err := c.ListIntents(ctx, page)
		return resp.GetIntents(), resp.GetNextPageToken(), err
	})
}

// ListAllHistory yields the entries of every page. An error comes last.
func (c *Client) ListAllHistory(ctx context.Context, req *pb.ListHistoryRequest) iter.Seq2[*pb.HistoryEntry, error] {
	return allPages(req, func(page *pb.ListHistoryRequest) ([]*pb.HistoryEntry, string, error) {
		resp, err := c.ListHistory(ctx, page)
		return resp.GetEntries(), resp.GetNextPageToken(), err
	})
}

// allPages leaves the caller's request alone. It may be nil.
func allPages[Request proto.Message, Item any](req Request, fetch func(Request) ([]*Item, string, error)) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		page := req.ProtoReflect().New()
		proto.Merge(page.Interface(), req)
		for {
			items, next, err := fetch(page.Interface().(Request))
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			page.Set(page.Descriptor().Fields().ByName("page_token"), protoreflect.ValueOfString(next))
		}
	}
}
