package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A service is the methods of the API.
type service struct {
	pb.UnimplementedMatchmakerServiceServer
	keeper  *keeper
	leader  func() string // its address
	started time.Time
	closing chan struct{} // closed when streams should end
	watches watchCounts
}

type writeRequest interface {
	proto.Message
	GetOperationId() string
}

// write runs a command at most once for its operation id. The command fills in the
// answer, but for its revision. One that fails must have changed nothing.
func write[Answer proto.Message](ctx context.Context, s *service, req writeRequest, answer Answer, run func(*turn) error) (none Answer, _ error) {
	op, err := newOperation(callerOf(ctx), req)
	if err != nil {
		return none, err
	}
	err = s.keeper.write(ctx, func(t *turn) (err error) {
		if op != nil {
			if first, again := t.operations.get(op.Key); again && first.Digest == op.Digest {
				return proto.Unmarshal(first.Answer, answer)
			} else if again {
				return operationReused.inField("operation_id", "it was the id of a different write")
			}
		}
		if err := run(t); err != nil {
			return err
		}
		t.dirty = true
		fields := answer.ProtoReflect()
		fields.Set(fields.Descriptor().Fields().ByName("revision"), protoreflect.ValueOfMessage(revisionMessage(t.record.Revision).ProtoReflect()))
		if op != nil {
			if op.Answer, err = proto.Marshal(answer); err != nil {
				panic(fmt.Errorf("the answer to a write cannot be stored: %w", err))
			}
			op.At = t.now
			t.operations.add(*op)
			t.record.Operations = append(t.record.Operations, *op)
		}
		return nil
	})
	if err != nil {
		return none, err
	}
	return answer, nil
}

var digestBuffers = sync.Pool{New: func() any { return new([]byte) }}

// newOperation returns nil for a write without an id.
func newOperation(caller *Identity, req writeRequest) (*store.Operation, error) {
	if req.GetOperationId() == "" {
		return nil, nil
	}
	buffer := digestBuffers.Get().(*[]byte)
	defer digestBuffers.Put(buffer)
	body, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend((*buffer)[:0], req)
	if err != nil {
		return nil, badField.errorf("%v", err)
	}
	*buffer = body
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", caller.Name, req.GetOperationId()))
	method := crc32.ChecksumIEEE([]byte(proto.MessageName(req)))
	return &store.Operation{Key: store.OperationKey(key[:]), Digest: crc32.Update(method, crc32.IEEETable, body)}, nil
}

// inParallel calls f for each of n items, on as many cores as that is worth.
func (s *service) inParallel(ctx context.Context, n int, f func(i int)) error {
	const leastItems = 16
	errs := make([]error, min(runtime.GOMAXPROCS(0), 1+n/leastItems))
	share := func(part int) {
		errs[part] = guarded(s.keeper.log, func() {
			for i := n * part / len(errs); i < n*(part+1)/len(errs) && ctx.Err() == nil; i++ {
				f(i)
			}
		})
	}
	var others sync.WaitGroup
	for part := 1; part < len(errs); part++ {
		others.Go(func() { share(part) })
	}
	share(0)
	others.Wait()
	return cmp.Or(append(errs, ctx.Err())...)
}

// Version returns the version of this program.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}

func (s *service) Status(ctx context.Context, _ *pb.StatusRequest) (*pb.StatusResponse, error) {
	caller := callerOf(ctx)
	resp := &pb.StatusResponse{
		Leader: s.leader(), Version: Version(), Started: timeMessage(s.started), Manual: s.keeper.config.Manual,
		StoreBytes: s.keeper.store.Size(), Identity: caller.Name, Role: pb.Role(caller.Role),
	}
	err := s.keeper.read(ctx, func(t *turn) error {
		resp.Revision, resp.StoreError = revisionMessage(t.revision), status.Convert(cmp.Or(s.keeper.failure, s.keeper.store.Room())).Message()
		resp.Resources, resp.Requests = int32(t.pool.EntryCount(matchmaker.Resource)), int32(t.pool.EntryCount(matchmaker.Request))
		resp.Claims = int32(t.pool.ClaimCount())
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}
