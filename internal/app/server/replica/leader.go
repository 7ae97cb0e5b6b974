package replica

import (
	"context"
	"encoding/json"
	"time"

	"google.golang.org/grpc"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
)

// A candidateInfo is how a candidate describes itself in etcd. Replicas trust each other by it, so
// they need no credentials beyond those for etcd, which give access to the whole pool.
type candidateInfo struct {
	Address string `json:"address"`
	// Secret lets whoever has read it call in the name of any identity.
	Secret string `json:"secret"`
	// Certificate is the one that the address serves. It is empty if TLS is off.
	Certificate []byte `json:"certificate,omitempty"`
}

func (c candidateInfo) String() string {
	text, _ := json.Marshal(c) // it has only strings and bytes
	return string(text)
}

// succeeds reports whether another candidateInfo is that of a process that had this address before.
func (c candidateInfo) succeeds(text string) bool {
	var other candidateInfo
	return json.Unmarshal([]byte(text), &other) == nil && other.Address == c.Address && other.Secret != c.Secret
}

// A leader is the winner of the latest election that a replica knows of.
type leader struct {
	candidateInfo
	conn *grpc.ClientConn // nil if it is this replica
	ctx  context.Context  // ends when it is replaced
	end  context.CancelFunc
}

func (r *Replica) trackLeader(ctx context.Context) {
	defer r.setLeader("")
	var silence *time.Timer
	known := ""
	for text, err := range r.etcd.Leaders(ctx) {
		switch {
		case silence != nil && err != nil:
		case silence != nil && silence.Stop():
			silence.Reset(store.TermLease)
		default:
			silence = r.makeContact()
		}
		if err == nil && text != known {
			known = text
			r.setLeader(text)
		}
	}
	if silence != nil {
		silence.Stop()
	}
}

// makeContact begins a period of contact with etcd, and returns the timer that ends it.
func (r *Replica) makeContact() *time.Timer {
	contact, lose := context.WithCancel(context.Background())
	r.contact.Store(&contact)
	r.setHealth(healthpb.HealthCheckResponse_SERVING)
	r.metrics.StoreHealthy.Set(1)
	return time.AfterFunc(store.TermLease, func() {
		lose()
		if r.contact.Load() == &contact {
			r.setHealth(healthpb.HealthCheckResponse_NOT_SERVING)
			r.metrics.StoreHealthy.Set(0)
			r.log.Error("refusing calls until etcd answers")
		}
	})
}

func (r *Replica) setHealth(to healthpb.HealthCheckResponse_ServingStatus) {
	r.health.SetServingStatus("", to)
	r.health.SetServingStatus(pb.MatchmakerService_ServiceDesc.ServiceName, to)
}

func (r *Replica) setLeader(text string) {
	var next *leader
	if text != "" {
		next = &leader{}
		next.ctx, next.end = context.WithCancel(context.Background())
		err := json.Unmarshal([]byte(text), &next.candidateInfo)
		if err == nil && next.Secret != r.self.Secret {
			if next.Address != r.self.Address {
				r.followed.Store(true)
			}
			next.conn, err = next.dial()
			r.log.Info("following", "leader", next.Address)
		}
		if err != nil {
			r.log.Error("cannot pass calls to the leader", "error", err)
		}
	}
	if before := r.leader.Swap(next); before != nil {
		before.end()
		if before.conn != nil {
			_ = before.conn.Close() // it fails only the second time
		}
	}
}

// LeaderAddress returns the leader's address, or "" if none is known.
func (r *Replica) LeaderAddress() string {
	if r.term.Load() != nil {
		return r.self.Address
	}
	if l := r.leader.Load(); l != nil {
		return l.Address
	}
	return ""
}
