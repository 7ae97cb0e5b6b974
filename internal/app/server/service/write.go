package service

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// write runs a command at most once for its operation id. The command fills in the
// answer, but for its revision. One that fails must have changed nothing.
func write[Answer proto.Message](ctx context.Context, s *service, req wire.Write, answer Answer, run func(*state.Tx) error) (none Answer, _ error) {
	op, err := newOperation(auth.Caller(ctx), req)
	if err != nil {
		return none, err
	}
	err = s.keeper.Write(ctx, func(tx *state.Tx) (err error) {
		if op != nil {
			if first, again := tx.Operation(op.Key); again && first.Digest == op.Digest {
				return proto.Unmarshal(first.Answer, answer)
			} else if again {
				return fault.OperationReused.InField("operation_id", "it was the id of a different write")
			}
		}
		if err := run(tx); err != nil {
			return err
		}
		fields := answer.ProtoReflect()
		fields.Set(fields.Descriptor().Fields().ByName("revision"), protoreflect.ValueOfMessage(message.Revision(tx.Acknowledge()).ProtoReflect()))
		if op != nil {
			if op.Answer, err = proto.Marshal(answer); err != nil {
				panic(fmt.Errorf("the answer to a write cannot be stored: %w", err))
			}
			tx.Remember(*op)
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
func newOperation(caller *auth.Identity, req wire.Write) (*store.Operation, error) {
	if req.GetOperationId() == "" {
		return nil, nil
	}
	buffer := digestBuffers.Get().(*[]byte)
	defer digestBuffers.Put(buffer)
	body, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend((*buffer)[:0], req)
	if err != nil {
		return nil, fault.BadField.Errorf("%v", err)
	}
	*buffer = body
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", caller.Name, req.GetOperationId()))
	method := crc32.ChecksumIEEE([]byte(proto.MessageName(req)))
	return &store.Operation{Key: store.OperationKey(key[:]), Digest: crc32.Update(method, crc32.IEEETable, body)}, nil
}
