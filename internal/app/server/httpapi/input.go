package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// By default the gateway drops what it does not know. A misspelt field must be an
// error, and not a write without its TTL or a list without its filter.
var jsonCodec = &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}}

// The option sets a global of the gateway's, so it cannot be given for each server.
func init() { runtime.NewServeMux(runtime.SetQueryParameterParser(&strictQuery{})) }

type strictQuery struct{ runtime.DefaultQueryParser }

func (q *strictQuery) Parse(req proto.Message, values url.Values, bound *utilities.DoubleArray) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		path, _, _ := strings.Cut(name, "[") // a map's key follows
		if !hasField(req.ProtoReflect().Descriptor(), path) {
			return fmt.Errorf("unknown query parameter %.100q", name)
		}
	}
	return q.DefaultQueryParser.Parse(req, values, bound)
}

func hasField(in protoreflect.MessageDescriptor, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	field := in.Fields().ByTextName(name)
	if field == nil {
		field = in.Fields().ByJSONName(name)
	}
	return field != nil && (!nested || field.Message() != nil && hasField(field.Message(), rest))
}

func checkNoQuery(r *http.Request) error {
	if r.Method == http.MethodPost && r.URL.RawQuery != "" {
		return fault.BadField.Errorf("a POST takes no query parameters: put the fields in its body")
	}
	return nil
}

// limitBody reads the body ahead of the gateway, which would take one that is too large for bad JSON.
func limitBody(api *runtime.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		switch {
		case errors.As(err, new(*http.MaxBytesError)):
			runtime.HTTPError(r.Context(), api, jsonCodec, w, r, fault.RequestTooLarge.Errorf("the body has more than %d bytes: send fewer items at once", maxBodyBytes))
		case err != nil:
			runtime.HTTPError(r.Context(), api, jsonCodec, w, r, fault.BadField.Errorf("reading the body: %v", err))
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			api.ServeHTTP(w, r)
		}
	})
}

// withReason gives a reason to the faults that the gateway and gRPC find by themselves.
func withReason(err error) error {
	switch code := status.Code(err); {
	case wire.Reason(err) != "":
	case code == codes.InvalidArgument:
		return fault.BadField.Errorf("%s", status.Convert(err).Message())
	case code == codes.ResourceExhausted:
		return fault.RequestTooLarge.Errorf("the request has more than %d bytes: send fewer items at once", wire.MaxMessageBytes)
	}
	return err
}

func writeHTTPError(ctx context.Context, mux *runtime.ServeMux, codec runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
	runtime.DefaultHTTPErrorHandler(ctx, mux, codec, w, r, withReason(err))
}

// writeRoutingError keeps a misspelt path from being taken for an ad or a claim that has gone.
func writeRoutingError(ctx context.Context, mux *runtime.ServeMux, codec runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int) {
	err := fault.NoSuchRoute.Errorf("no call has the path %.100q", r.URL.Path)
	if httpStatus == http.StatusMethodNotAllowed {
		err = fault.NoSuchRoute.Errorf("%.100q takes no %.20s: POST the request as JSON", r.URL.Path, r.Method)
	}
	runtime.DefaultHTTPErrorHandler(ctx, mux, codec, w, r, err)
}
