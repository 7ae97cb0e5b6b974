package wire

import "google.golang.org/protobuf/proto"

// A Write is the request of a call that changes the pool. Every such request has an operation id.
type Write interface {
	proto.Message
	GetOperationId() string
}
