package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

const (
	// A server is checked while a call has taken suspectAfter, and left if it does not
	// answer the check within checkWithin. gRPC's own pings would take 15 s.
	suspectAfter = time.Second
	checkWithin  = 2 * time.Second
	// avoidFor keeps calls from waiting on it again while the others hold an election.
	avoidFor = 10 * time.Second
)

var errHung = status.Error(codes.Unavailable, "the server has stopped answering")

// servers makes calls on one of a pool's replicas, and turns to the next when that
// one is unavailable.
type servers struct {
	conns   []*server
	current atomic.Uint64 // only grows, and counts round conns
	latest  bool

	retryFor, connectFor time.Duration

	mu   sync.Mutex
	seen *pb.Revision // the newest in any answer
}

type server struct {
	*grpc.ClientConn
	hung atomic.Pointer[time.Time] // when it was last found to
}

func (s *server) responsive() bool {
	at := s.hung.Load()
	return at == nil || time.Since(*at) > avoidFor
}

// hangs checks the server, and remembers if it gives no answer.
func (s *server) hangs() bool {
	ctx, cancel := context.WithTimeout(context.Background(), checkWithin)
	defer cancel()
	if _, err := healthpb.NewHealthClient(s).Check(ctx, &healthpb.HealthCheckRequest{}); status.Code(err) != codes.DeadlineExceeded {
		return false
	}
	s.hung.Store(new(time.Now()))
	return true
}

func (s *servers) close() (err error) {
	for _, conn := range s.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

// retry tries each responsive server at least once. Of their errors, it prefers one that
// a server gave to that of a connection.
func (s *servers) retry(ctx context.Context, attempt func(*server) error) error {
	var wait pause
	for start := time.Now(); ; {
		failure := errHung
		first, choosy := s.current.Load(), slices.ContainsFunc(s.conns, (*server).responsive)
		for turn := first; turn < first+uint64(len(s.conns)); turn++ {
			conn := s.conns[turn%uint64(len(s.conns))]
			if choosy && !conn.responsive() {
				s.current.CompareAndSwap(turn, turn+1)
				continue
			}
			err := attempt(conn)
			if status.Code(err) != codes.Unavailable {
				return err
			}
			s.current.CompareAndSwap(turn, turn+1)
			if wire.Reason(failure) == "" {
				failure = err
			}
		}
		patience := s.retryFor
		if wire.Reason(failure) == "" {
			patience = s.connectFor
		}
		if time.Since(start) >= patience || !wait.sleep(ctx) {
			return failure
		}
	}
}

// watched runs a call, and aborts it if its server hangs while there are others.
func (s *servers) watched(conn *server, abort context.CancelFunc, call func() error) error {
	if len(s.conns) == 1 {
		return call()
	}
	ctx, done := context.WithCancel(context.Background())
	defer done()
	var hung atomic.Bool
	suspicion := time.AfterFunc(suspectAfter, func() {
		for !conn.hangs() {
			select {
			case <-time.After(suspectAfter):
			case <-ctx.Done():
				return
			}
		}
		if ctx.Err() == nil {
			hung.Store(true)
			abort()
		}
	})
	err := call()
	// The check outlives a call that ran out of time, or a caller with short deadlines
	// would never leave the server.
	if status.Code(err) != codes.DeadlineExceeded {
		suspicion.Stop()
	}
	if hung.Load() {
		return errHung
	}
	return err
}

// fresh asks a replica for nothing older than this client has seen.
func (s *servers) fresh(ctx context.Context) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.latest:
		return metadata.AppendToOutgoingContext(ctx, wire.AtLeastHeader, wire.Latest)
	case s.seen != nil:
		return AtLeast(ctx, s.seen)
	}
	return ctx
}

// AtLeast makes the reads under a context no older than a revision, such as that of
// another client's write. A client does so by itself for the answers that it has had.
func AtLeast(ctx context.Context, r *pb.Revision) context.Context {
	return metadata.AppendToOutgoingContext(ctx, wire.AtLeastHeader, fmt.Sprintf("%d.%d", r.GetEpoch(), r.GetCounter()))
}

func (s *servers) see(reply any) {
	answer, ok := reply.(interface{ GetRevision() *pb.Revision })
	if !ok || answer.GetRevision() == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := answer.GetRevision(); r.Epoch != s.seen.GetEpoch() || r.Counter > s.seen.GetCounter() {
		s.seen = &pb.Revision{Epoch: r.Epoch, Counter: r.Counter}
	}
}

// Invoke implements [grpc.ClientConnInterface].
func (s *servers) Invoke(ctx context.Context, method string, req, reply any, opts ...grpc.CallOption) error {
	req = withOperationID(req.(proto.Message))
	err := s.retry(ctx, func(conn *server) error {
		ctx, abort := context.WithCancel(s.fresh(ctx))
		defer abort()
		return s.watched(conn, abort, func() error { return conn.Invoke(ctx, method, req, reply, opts...) })
	})
	if err == nil {
		s.see(reply)
	}
	return err
}

// NewStream implements [grpc.ClientConnInterface], for calls that have one request.
func (s *servers) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	return &stream{servers: s, ctx: ctx, open: func(ctx context.Context, conn *grpc.ClientConn) (grpc.ClientStream, error) {
		return conn.NewStream(ctx, desc, method, opts...)
	}}, nil
}

// A stream is retried until a server has taken the call, which it shows with its first
// answer or a header.
type stream struct {
	grpc.ClientStream
	servers *servers
	ctx     context.Context
	open    func(context.Context, *grpc.ClientConn) (grpc.ClientStream, error)
	abort   context.CancelFunc
	ended   error
}

func (s *stream) SendMsg(req any) error {
	return s.servers.retry(s.ctx, func(conn *server) error {
		ctx, abort := context.WithCancel(s.servers.fresh(s.ctx))
		s.abort, s.ended = abort, nil
		err := s.servers.watched(conn, abort, func() (err error) {
			if s.ClientStream, err = s.open(ctx, conn.ClientConn); err != nil {
				return err
			}
			_ = s.ClientStream.SendMsg(req)             // if it fails, so does RecvMsg, with the cause
			if header, _ := s.Header(); header == nil { // the call is over without an answer
				if s.ended = s.ClientStream.RecvMsg(nil); status.Code(s.ended) == codes.Unavailable {
					return s.ended
				}
			}
			return nil
		})
		if err != nil {
			abort()
		}
		return err
	})
}

func (s *stream) RecvMsg(reply any) error {
	err := s.ended
	if err == nil {
		err = s.ClientStream.RecvMsg(reply)
	}
	if err != nil {
		s.abort()
		return err
	}
	s.servers.see(reply)
	return nil
}
