package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// progressEvery is how often a watch that is sent no events hears the revision,
// which keeps its place to resume from inside the history.
const progressEvery = 5 * time.Second

// A watch is one call of Watch.
type watch struct {
	req    *pb.WatchRequest
	filter filter
	stream pb.MatchmakerService_WatchServer
	cursor *cursor
	told   store.Revision // the last that it was sent
}

// watchCounts counts each identity's open watches.
type watchCounts struct {
	mu sync.Mutex
	of map[*Identity]int
}

// open reports false if the identity may have no more.
func (w *watchCounts) open(id *Identity) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.of[id] >= id.MaxWatches {
		return false
	}
	w.of[id]++
	return true
}

func (w *watchCounts) close(id *Identity) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.of[id]--
}

func (s *service) Watch(req *pb.WatchRequest, stream pb.MatchmakerService_WatchServer) error {
	if err := checkFormat(req.Format); err != nil {
		return err
	}
	if req.ClaimsOnly && len(req.Filter.GetIntents()) > 0 {
		return badField.inField("filter.intents", "claims_only leaves out every event about an intent")
	}
	caller := callerOf(stream.Context())
	if !s.watches.open(caller) {
		return tooManyWatches.errorf("you have %d watches open on this server, and may have no more (limit max_watches)", caller.MaxWatches)
	}
	defer s.watches.close(caller)
	// A quiet watch would leave its caller to wonder whether it was taken.
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	s.keeper.metrics.watches.Inc()
	defer s.keeper.metrics.watches.Dec()
	w := &watch{req: req, filter: newFilter(req.Filter), stream: stream}
	w.cursor = s.keeper.feed.open(store.Revision{Epoch: req.After.GetEpoch(), Counter: req.After.GetCounter()}, w.filter)
	defer s.keeper.feed.close(w.cursor)
	err := s.follow(stream.Context(), w)
	if _, ok := status.FromError(err); !ok && stream.Context().Err() == nil {
		return storeFailed.errorf("reading the history: %v", err)
	}
	return err
}

func (s *service) follow(ctx context.Context, w *watch) error {
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for report := true; ; {
		head, err := s.keeper.feed.drain(ctx, w.cursor, w.sendCommit)
		if errors.Is(err, store.ErrTrimmed) {
			if w.cursor.at != (store.Revision{}) {
				s.keeper.metrics.snapshotsSent.Inc()
			}
			if err = s.sendSnapshot(ctx, w); err == nil {
				continue
			}
		}
		if err == nil && report && w.told != head {
			err = w.send(head, &pb.WatchResponse{})
		}
		if err != nil {
			return err
		}
		select {
		case <-w.cursor.wake:
			report = false
		case <-progress.C:
			report = true
		case <-s.closing:
			return errShuttingDown
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *service) sendSnapshot(ctx context.Context, w *watch) error {
	snapshot := &store.Record{}
	err := s.keeper.read(ctx, func(t *turn) error {
		snapshot.Revision = t.revision
		if !w.req.ClaimsOnly {
			for _, kind := range []matchmaker.Kind{matchmaker.Resource, matchmaker.Request} {
				for e := range w.filter.entries(t.state, kind, "") {
					snapshot.Changes = append(snapshot.Changes, t.describe(matchmaker.Advertised{Entry: e}))
				}
			}
			for in := range t.pool.Intents("") {
				snapshot.Changes = append(snapshot.Changes, t.toldChange(nil, in.Name))
			}
		}
		for c := range w.filter.claims(t.state, 0) {
			snapshot.Changes = append(snapshot.Changes, t.describe(matchmaker.Granted{Claim: c}))
		}
		return nil
	})
	if err != nil {
		return err
	}
	w.cursor.at = snapshot.Revision
	return w.sendRecord(snapshot, true)
}

func (w *watch) sendCommit(r *store.Record) error { return w.sendRecord(r, false) }

func (w *watch) sendRecord(r *store.Record, snapshot bool) error {
	var events []*pb.Event
	size := 0
	for _, change := range r.Changes {
		if w.req.ClaimsOnly && change.Claim == nil || !w.filter.selects(change) {
			continue
		}
		if size >= wire.PageBytes {
			if err := w.send(r.Revision, &pb.WatchResponse{Events: events, Snapshot: snapshot, More: true}); err != nil {
				return err
			}
			events, size = nil, 0
		}
		event := eventMessage(change, w.req.Format)
		event.Time = timeMessage(r.Time)
		events, size = append(events, event), size+proto.Size(event)
	}
	if len(events) == 0 && !snapshot {
		return nil
	}
	return w.send(r.Revision, &pb.WatchResponse{Events: events, Snapshot: snapshot})
}

func (w *watch) send(at store.Revision, part *pb.WatchResponse) error {
	part.Revision, w.told = revisionMessage(at), at
	return w.stream.Send(part)
}
