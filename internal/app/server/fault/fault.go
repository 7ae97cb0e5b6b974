// Package fault names the ways in which a call to the server fails.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A Kind is one of the ways in which a call fails. docs/api.md lists them.
type Kind struct {
	code   codes.Code
	reason string
}

// The kinds of fault.
var (
	BadField        = Kind{codes.InvalidArgument, "BAD_FIELD"}
	BadAd           = Kind{codes.InvalidArgument, "BAD_AD"}
	BadTemplate     = Kind{codes.InvalidArgument, wire.ReasonBadTemplate}
	OperationReused = Kind{codes.InvalidArgument, "OPERATION_ID_REUSED"}
	Unauthenticated = Kind{codes.Unauthenticated, "UNAUTHENTICATED"}
	WrongRole       = Kind{codes.PermissionDenied, "WRONG_ROLE"}
	NotOwner        = Kind{codes.PermissionDenied, "NOT_OWNER"}
	Impersonation   = Kind{codes.PermissionDenied, "IMPERSONATION"}
	CrossOrigin     = Kind{codes.PermissionDenied, "CROSS_ORIGIN"}
	NoSuchAd        = Kind{codes.NotFound, "NO_SUCH_AD"}
	NoSuchClaim     = Kind{codes.NotFound, "NO_SUCH_CLAIM"}
	NoSuchIntent    = Kind{codes.NotFound, "NO_SUCH_INTENT"}
	NoSuchRoute     = Kind{codes.NotFound, "NO_SUCH_ROUTE"}
	NoHistory       = Kind{codes.FailedPrecondition, "NO_HISTORY"}
	BadConfig       = Kind{codes.FailedPrecondition, "BAD_CONFIG"}
	TooManyAds      = Kind{codes.ResourceExhausted, "TOO_MANY_ADS"}
	TooManyWatches  = Kind{codes.ResourceExhausted, wire.ReasonTooManyWatches}
	RequestTooLarge = Kind{codes.ResourceExhausted, wire.ReasonRequestTooLarge}
	AnswerTooLarge  = Kind{codes.ResourceExhausted, "ANSWER_TOO_LARGE"}
	StoreFull       = Kind{codes.ResourceExhausted, "STORE_FULL"}
	StoreFailed     = Kind{codes.Unavailable, "STORE_FAILED"}
	NoLeader        = Kind{codes.Unavailable, "NO_LEADER"}
	CutOff          = Kind{codes.Unavailable, "CUT_OFF"}
	ShuttingDown    = Kind{codes.Unavailable, "SHUTTING_DOWN"}
	Internal        = Kind{codes.Internal, "INTERNAL"}
)

// Errorf returns an error of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return wire.Error(k.code, k.reason, message.Brief(fmt.Sprintf(format, args...)))
}

// InField blames one field of the request.
func (k Kind) InField(field, format string, args ...any) error {
	return k.inField(field, fmt.Sprintf(format, args...))
}

func (k Kind) inField(field, cause string, details ...protoadapt.MessageV1) error {
	cause = message.Brief(cause)
	return wire.Error(k.code, k.reason, message.Brief(field+": "+cause), append(details, &errdetails.BadRequest{
		FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field, Description: cause}},
	})...)
}

// InExpression blames a field whose expression cannot be read, and says where in it the mistake is.
func (k Kind) InExpression(field string, err error) error {
	at := &pb.SyntaxError{Field: field, Line: 1, Column: 1, Message: message.Brief(err.Error())}
	if syntax, ok := errors.AsType[*classad.SyntaxError](err); ok {
		at.Line, at.Column, at.Message = int32(syntax.Line), int32(syntax.Column), message.Brief(syntax.Err.Error())
	}
	return k.inField(field, err.Error(), at)
}

// WithDetail returns an error that carries a message for programs beside its text.
func (k Kind) WithDetail(text string, detail protoadapt.MessageV1) error {
	return wire.Error(k.code, k.reason, message.Brief(text), detail)
}

// AsFailure returns an error as the outcome of one item of a batch.
func AsFailure(err error) *pb.Failure {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	return &pb.Failure{Code: int32(s.Code()), Reason: wire.Reason(err), Message: s.Message()}
}

// Recover turns a panic into an error, so that one call cannot end the server.
func Recover(log *slog.Logger, f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Error("panic", "cause", p, "stack", string(debug.Stack()))
			err = Internal.Errorf("a fault in the server; its log has more")
		}
	}()
	f()
	return nil
}
