package client

import (
	"errors"

	"google.golang.org/grpc/codes"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// Reason returns the stable name of an error's cause, such as [ReasonNoSuchClaim]. It is
// empty for an error that did not come from a server.
func Reason(err error) string { return wire.Reason(err) }

// Err returns the failure of one item of a batch as the error that a call for that
// item alone would have, or nil.
func Err(failure *pb.Failure) error {
	if failure == nil {
		return nil
	}
	return wire.Error(codes.Code(failure.Code), failure.Reason, failure.Message)
}

var errShortAnswer = errors.New("the server's answer lacks a result")
