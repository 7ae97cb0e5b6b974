package wire

import (
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
)

// ReasonRequestTooLarge is the reason of a call that a smaller batch would get through.
const ReasonRequestTooLarge = "REQUEST_TOO_LARGE"

// ReasonBadTemplate is that of an error whose message starts with a place in a TOSCA file.
const ReasonBadTemplate = "BAD_TEMPLATE"

// ReasonTooManyWatches is that of a watch that would be taken once another has ended.
const ReasonTooManyWatches = "TOO_MANY_WATCHES"

// Error returns the error of a call, with a [Reason].
func Error(code codes.Code, reason, message string, details ...protoadapt.MessageV1) error {
	plain := status.New(code, message)
	detailed, err := plain.WithDetails(append(details, &errdetails.ErrorInfo{Reason: reason, Domain: "symmatch"})...)
	if err != nil {
		return plain.Err()
	}
	return detailed.Err()
}

// Reason returns the stable name of the cause of a call's error, or "".
func Reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.Reason
		}
	}
	return ""
}
