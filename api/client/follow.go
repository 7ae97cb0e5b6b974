package client

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// Follow is a Watch that outlives its connections. It joins the parts of each
// response, and resumes where it was for as long as the server is unavailable, so
// no event is missed or repeated unless a response says that it is a snapshot.
// It ends by yielding an error: the context's, or one that a retry would not cure.
func (c *Client) Follow(ctx context.Context, req *pb.WatchRequest) iter.Seq2[*pb.WatchResponse, error] {
	return func(yield func(*pb.WatchResponse, error) bool) {
		resume := &pb.WatchRequest{}
		proto.Merge(resume, req)
		var wait pause
		for served := false; ; {
			err := c.watchOnce(ctx, resume, func(whole *pb.WatchResponse) bool {
				resume.After, wait, served = whole.Revision, 0, true
				return yield(whole, nil)
			})
			if err == nil {
				return
			}
			// The server may still count the watch that was lost.
			crowded := served && Reason(err) == wire.ReasonTooManyWatches
			if (transient(err) || crowded) && wait.sleep(ctx) {
				continue
			}
			if ctx.Err() != nil {
				err = ctx.Err()
			}
			yield(nil, err)
			return
		}
	}
}

// watchOnce returns nil only if deliver wants no more.
func (c *Client) watchOnce(ctx context.Context, req *pb.WatchRequest, deliver func(*pb.WatchResponse) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Watch(ctx, req)
	if err != nil {
		return err
	}
	var events []*pb.Event
	for {
		part, err := stream.Recv()
		if err != nil {
			return err
		}
		if events = append(events, part.Events...); part.More {
			continue
		}
		if part.Events, events = events, nil; !deliver(part) {
			return nil
		}
	}
}

// transient reports whether the same call may succeed later. A proxy that resets a
// stream makes it fail with Internal.
func transient(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Internal || errors.Is(err, io.EOF)
}
