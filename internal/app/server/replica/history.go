package replica

import (
	"context"
	"encoding/json"
	"time"

	"google.golang.org/grpc/metadata"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// peerTimeout is how long another replica has for one page of its history.
const peerTimeout = 10 * time.Second

// withPeers calls a function for each other replica. One that cannot be reached is tried again later.
func (r *Replica) withPeers(ctx context.Context, visit func(history.Peer)) {
	candidates, err := r.etcd.Candidates(ctx)
	if err != nil {
		return
	}
	for _, text := range candidates {
		var other candidateInfo
		if json.Unmarshal([]byte(text), &other) != nil || other.Address == r.self.Address {
			continue
		}
		conn, err := other.dial()
		if err != nil {
			continue
		}
		visit(func(ctx context.Context, req *pb.ListHistoryRequest) (*pb.ListHistoryResponse, error) {
			ctx, cancel := context.WithTimeout(ctx, peerTimeout)
			defer cancel()
			ctx = metadata.AppendToOutgoingContext(ctx, secretHeader, other.Secret, wire.AtLeastHeader, wire.Latest)
			return pb.NewOperatorServiceClient(conn).ListHistory(ctx, req)
		})
		_ = conn.Close() // it fails only the second time
	}
}
