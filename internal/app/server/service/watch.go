package service

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/feed"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// progressEvery is how often a watch that is sent no events hears the revision,
// which keeps its place to resume from inside the history.
const progressEvery = 5 * time.Second

const shortestHeartbeat = time.Second

// A watch is one call of Watch.
type watch struct {
	req    *pb.WatchRequest
	filter state.Filter
	stream pb.MatchmakerService_WatchServer
	feed   *feed.Feed
	cursor *feed.Cursor
	sent   store.Revision // the last that it was sent
}

// watchCounts counts each identity's open watches.
type watchCounts struct {
	mu sync.Mutex
	of map[string]int // by name, which outlasts a reload
}

// open reports false if the identity may have no more.
func (w *watchCounts) open(id *auth.Identity) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.of[id.Name] >= id.MaxWatches {
		return false
	}
	w.of[id.Name]++
	return true
}

func (w *watchCounts) close(id *auth.Identity) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.of[id.Name]--
}

func (s *service) Watch(req *pb.WatchRequest, stream pb.MatchmakerService_WatchServer) error {
	if err := cmp.Or(checkFormat(req.Format), checkRequestAdFormat(req.RequestAdFormat)); err != nil {
		return err
	}
	if req.ClaimsOnly && len(req.Filter.GetIntents()) > 0 {
		return fault.BadField.InField("filter.intents", "claims_only leaves out every event about an intent")
	}
	heartbeat, err := parseDuration("heartbeat", req.Heartbeat)
	if err != nil {
		return err
	}
	if heartbeat != 0 && heartbeat < shortestHeartbeat {
		return fault.BadField.InField("heartbeat", "it must be at least %v", shortestHeartbeat)
	}
	caller := auth.Caller(stream.Context())
	if !s.watches.open(caller) {
		return fault.TooManyWatches.Errorf("you have %d watches open on this server, and may have no more (limit max_watches)", caller.MaxWatches)
	}
	defer s.watches.close(caller)
	// A quiet watch would leave its caller to wonder whether it was taken.
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	s.metrics.Watches.Inc()
	defer s.metrics.Watches.Dec()
	w := &watch{req: req, filter: state.NewFilter(req.Filter), stream: stream, feed: s.feed}
	w.cursor = s.feed.Open(store.Revision{Epoch: req.After.GetEpoch(), Counter: req.After.GetCounter()}, w.filter)
	defer s.feed.Close(w.cursor)
	err = s.follow(stream.Context(), w, heartbeat)
	if _, ok := status.FromError(err); !ok && stream.Context().Err() == nil {
		return fault.StoreFailed.Errorf("reading the history: %v", err)
	}
	return err
}

func (s *service) follow(ctx context.Context, w *watch, heartbeat time.Duration) error {
	beats := time.Tick(heartbeat) // nil if there is none
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for report, beat := true, heartbeat != 0; ; {
		head, err := s.feed.Drain(ctx, w.cursor, w.sendCommit)
		if errors.Is(err, store.ErrTrimmed) {
			if w.cursor.At() != (store.Revision{}) {
				s.metrics.WatchesBehind.Inc()
			}
			if err = s.sendSnapshot(w); err == nil {
				continue
			}
		}
		if err == nil && (beat || report && w.sent != head) {
			err = w.send(head, &pb.WatchResponse{})
		}
		if err != nil {
			return err
		}
		report, beat = false, false
		select {
		case <-w.cursor.Ready():
		case <-beats:
			beat = true
		case <-progress.C:
			report = true
		case <-s.closing:
			return fault.ShuttingDown.Errorf("the server is shutting down")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *service) sendSnapshot(w *watch) error {
	view, err := s.feed.View()
	if err != nil {
		return err
	}
	w.cursor.SkipTo(view.Revision)
	return w.sendRecord(&store.Record{Revision: view.Revision, Changes: view.AsEvents(w.filter, w.req.ClaimsOnly)}, true)
}

func (w *watch) sendCommit(r *store.Record) error { return w.sendRecord(r, false) }

func (w *watch) sendRecord(r *store.Record, snapshot bool) error {
	var events []*pb.Event
	size := 0
	for _, change := range r.Changes {
		if w.req.ClaimsOnly && change.Claim == nil || !w.filter.Selects(change) {
			continue
		}
		if size >= wire.PageBytes {
			if err := w.send(r.Revision, &pb.WatchResponse{Events: events, Snapshot: snapshot, More: true}); err != nil {
				return err
			}
			events, size = nil, 0
		}
		event := message.Event(change, w.req.Format)
		if event.GetGranted() != nil && w.req.RequestAdFormat != pb.AdFormat_AD_FORMAT_UNSPECIFIED {
			view, err := w.feed.View()
			if err != nil {
				return err
			}
			event.Kind = &pb.Event_Granted{Granted: message.ClaimWithAd(change.Claim, view.Pool, w.req.RequestAdFormat)}
		}
		event.Time = message.Time(r.Time)
		events, size = append(events, event), size+proto.Size(event)
	}
	if len(events) == 0 && !snapshot {
		return nil
	}
	return w.send(r.Revision, &pb.WatchResponse{Events: events, Snapshot: snapshot})
}

func (w *watch) send(at store.Revision, part *pb.WatchResponse) error {
	part.Revision, w.sent = message.Revision(at), at
	return w.stream.Send(part)
}
