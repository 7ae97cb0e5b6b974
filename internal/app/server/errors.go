package server

import (
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A fault is one of the ways in which a call fails. docs/api.md lists them.
type fault struct {
	code   codes.Code
	reason string
}

var (
	badField        = fault{codes.InvalidArgument, "BAD_FIELD"}
	badAd           = fault{codes.InvalidArgument, "BAD_AD"}
	badTemplate     = fault{codes.InvalidArgument, wire.ReasonBadTemplate}
	operationReused = fault{codes.InvalidArgument, "OPERATION_ID_REUSED"}
	unauthenticated = fault{codes.Unauthenticated, "UNAUTHENTICATED"}
	wrongRole       = fault{codes.PermissionDenied, "WRONG_ROLE"}
	notOwner        = fault{codes.PermissionDenied, "NOT_OWNER"}
	impersonation   = fault{codes.PermissionDenied, "IMPERSONATION"}
	crossOrigin     = fault{codes.PermissionDenied, "CROSS_ORIGIN"}
	noSuchAd        = fault{codes.NotFound, "NO_SUCH_AD"}
	noSuchClaim     = fault{codes.NotFound, "NO_SUCH_CLAIM"}
	noSuchIntent    = fault{codes.NotFound, "NO_SUCH_INTENT"}
	noSuchRoute     = fault{codes.NotFound, "NO_SUCH_ROUTE"}
	tooManyAds      = fault{codes.ResourceExhausted, "TOO_MANY_ADS"}
	tooManyWatches  = fault{codes.ResourceExhausted, wire.ReasonTooManyWatches}
	requestTooLarge = fault{codes.ResourceExhausted, wire.ReasonRequestTooLarge}
	answerTooLarge  = fault{codes.ResourceExhausted, "ANSWER_TOO_LARGE"}
	storeFull       = fault{codes.ResourceExhausted, "STORE_FULL"}
	storeFailed     = fault{codes.Unavailable, "STORE_FAILED"}
	noLeader        = fault{codes.Unavailable, "NO_LEADER"}
	cutOff          = fault{codes.Unavailable, "CUT_OFF"}
	shuttingDown    = fault{codes.Unavailable, "SHUTTING_DOWN"}
	internalError   = fault{codes.Internal, "INTERNAL"}
)

var errShuttingDown = shuttingDown.errorf("the server is shutting down")

func (f fault) errorf(format string, args ...any) error {
	return wire.Error(f.code, f.reason, brief(fmt.Sprintf(format, args...)))
}

// inField blames one field of the request.
func (f fault) inField(field, format string, args ...any) error {
	cause := brief(fmt.Sprintf(format, args...))
	return wire.Error(f.code, f.reason, brief(field+": "+cause), &errdetails.BadRequest{
		FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field, Description: cause}},
	})
}

// brief makes any text fit to be a message: UTF-8, and short enough for a batch to
// have one for each item.
func brief(text string) string {
	const most = 1000
	if len(text) > most {
		text = text[:most] + "..."
	}
	return validText(text)
}

// validText is for text that came from an ad, whose strings are any bytes.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// failure returns an error as the outcome of one item of a batch.
func failure(err error) *pb.Failure {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	return &pb.Failure{Code: int32(s.Code()), Reason: wire.Reason(err), Message: s.Message()}
}
