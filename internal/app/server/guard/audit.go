package guard

import (
	"context"
	"fmt"
	"log/slog"
	"path"

	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/audit"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// maxAuditedBytes is the size of the largest request that an audit line quotes.
const maxAuditedBytes = 4096

// isAdminAction picks the calls that need an admin, cordons, and the writes of an admin who has a name.
func isAdminAction(method string, caller *auth.Identity, req any) bool {
	_, write := req.(wire.Write)
	_, cordon := req.(*pb.CordonRequest)
	return caller.Role == auth.Admin && (leastRole[method] == auth.Admin || cordon || write && caller.Name != "")
}

// audit logs a call that got past the guard, if it is an admin's action. A stream's request is nil.
func (g *guard) audit(ctx context.Context, method string, req any, err error) {
	caller := auth.Caller(ctx)
	if !isAdminAction(method, caller, req) {
		return
	}
	details := []slog.Attr{slog.String("identity", caller.Name), slog.String("code", status.Code(err).String())}
	if from, ok := peer.FromContext(ctx); ok {
		details = append(details, slog.String("peer", from.Addr.String()))
	}
	if message, ok := req.(proto.Message); ok {
		quoted := fmt.Sprintf("(%d bytes)", proto.Size(message))
		if proto.Size(message) <= maxAuditedBytes {
			quoted = protojson.MarshalOptions{}.Format(message)
		}
		details = append(details, slog.String("request", quoted))
	}
	audit.Write(ctx, g.log, path.Base(method), details...)
}
