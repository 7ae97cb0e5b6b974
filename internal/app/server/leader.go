package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"math"
	"path"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// A card is what a candidate puts in etcd. Replicas trust each other by it, so they
// need no credentials beyond those for etcd, which give the whole pool away already.
type card struct {
	Address string `json:"address"`
	// Secret lets whoever has read it call in the name of any identity.
	Secret string `json:"secret"`
	// Certificate is the one that the address serves. It is empty if TLS is off.
	Certificate []byte `json:"certificate,omitempty"`
}

func (c card) String() string {
	text, _ := json.Marshal(c) // it has only strings and bytes
	return string(text)
}

// succeeds reports whether another card is that of a process that had this address before.
func (c card) succeeds(text string) bool {
	var other card
	return json.Unmarshal([]byte(text), &other) == nil && other.Address == c.Address && other.Secret != c.Secret
}

const (
	secretHeader   = "symmatch-replica-secret"
	onBehalfHeader = "symmatch-on-behalf-bin"
)

func (s *Server) newRouter(k *keeper, etcd *store.Etcd) *router {
	address := s.config.Etcd.reachedAt(s.Addr(), s.config.Listen)
	r := &router{replica: &replica{keeper: k, etcd: etcd}, health: s.health, self: card{Address: address, Secret: rand.Text()}}
	if s.tls != nil {
		r.self.Certificate = s.tls.Certificates[0].Certificate[0]
	}
	r.contact.Store(new(context.Background()))
	return r
}

func wasForwarded(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, secretHeader)) > 0
}

// identify finds who is calling, be it through another replica.
func (s *Server) identify(ctx context.Context) (*Identity, error) {
	if s.router == nil || !wasForwarded(ctx) {
		return s.directory.identifyPeer(ctx)
	}
	secret, names := metadata.ValueFromIncomingContext(ctx, secretHeader)[0], metadata.ValueFromIncomingContext(ctx, onBehalfHeader)
	if subtle.ConstantTimeCompare([]byte(secret), []byte(s.router.self.Secret)) != 1 || len(names) != 1 {
		return nil, errNoLeader // the card is of a process that had this address before
	}
	if id := s.directory.byName[names[0]]; id != nil {
		return id, nil
	}
	return nil, unauthenticated.errorf("the leader does not know the identity %q: give all replicas the same identities", names[0])
}

// A leader is the winner of the latest election that a replica knows of.
type leader struct {
	card
	conn *grpc.ClientConn // nil if it is this replica
	ctx  context.Context  // ends when it is replaced
	end  context.CancelFunc
}

// run runs the replica, and keeps track of who leads.
func (r *router) run(ctx context.Context) {
	var tracking sync.WaitGroup
	tracking.Go(func() { r.track(ctx) })
	tracking.Go(func() { _ = r.replica.etcd.Evict(ctx, r.self.succeeds) }) // or else the lease runs out
	r.replica.run(ctx, r.self.String())
	tracking.Wait()
}

func (r *router) track(ctx context.Context) {
	defer r.setLeader("")
	var silence *time.Timer
	known := ""
	for text, err := range r.replica.etcd.Leaders(ctx) {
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
func (r *router) makeContact() *time.Timer {
	contact, lose := context.WithCancel(context.Background())
	r.contact.Store(&contact)
	r.setHealth(healthpb.HealthCheckResponse_SERVING)
	r.replica.metrics.storeHealthy.Set(1)
	return time.AfterFunc(store.TermLease, func() {
		lose()
		if r.contact.Load() == &contact {
			r.setHealth(healthpb.HealthCheckResponse_NOT_SERVING)
			r.replica.metrics.storeHealthy.Set(0)
			r.replica.log.Error("refusing calls until etcd answers")
		}
	})
}

func (r *router) setHealth(to healthpb.HealthCheckResponse_ServingStatus) {
	r.health.SetServingStatus("", to)
	r.health.SetServingStatus(pb.MatchmakerService_ServiceDesc.ServiceName, to)
}

func (r *router) setLeader(text string) {
	var next *leader
	if text != "" {
		next = &leader{}
		next.ctx, next.end = context.WithCancel(context.Background())
		err := json.Unmarshal([]byte(text), &next.card)
		if err == nil && next.Secret != r.self.Secret {
			next.conn, err = next.dial()
			r.replica.log.Info("following", "leader", next.Address)
		}
		if err != nil {
			r.replica.log.Error("cannot pass calls to the leader", "error", err)
		}
	}
	if before := r.leader.Swap(next); before != nil {
		if before.end(); before.conn != nil {
			_ = before.conn.Close() // it fails only the second time
		}
	}
}

// leaderAddress returns "" if no leader is known.
func (r *router) leaderAddress() string {
	if r.replica.term.Load() != nil {
		return r.self.Address
	}
	if l := r.leader.Load(); l != nil {
		return l.Address
	}
	return ""
}

func (c card) dial() (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if c.Certificate != nil {
		// The one certificate that is accepted stands in for authorities and host names.
		transport = credentials.NewTLS(&tls.Config{InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
			if !bytes.Equal(s.PeerCertificates[0].Raw, c.Certificate) {
				return errors.New("the certificate is not the leader's")
			}
			return nil
		}})
	}
	return grpc.NewClient("passthrough:///"+c.Address,
		grpc.WithTransportCredentials(transport),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
}

// forward makes a call in the name of the caller, whose role the leader checks again.
func (l *leader) forward(ctx context.Context, call func(context.Context, *grpc.ClientConn) error) error {
	err := call(metadata.AppendToOutgoingContext(ctx, secretHeader, l.Secret, onBehalfHeader, callerOf(ctx).Name), l.conn)
	if status.Code(err) == codes.Unavailable && wire.Reason(err) == "" {
		return noLeader.errorf("the leader at %s does not answer: %s", l.Address, status.Convert(err).Message())
	}
	return err
}

func methodOf(fullName string) protoreflect.MethodDescriptor {
	return pb.File_symmatch_v1_service_proto.Services().Get(0).Methods().ByName(protoreflect.Name(path.Base(fullName)))
}

func newMessage(d protoreflect.MessageDescriptor) proto.Message {
	t, _ := protoregistry.GlobalTypes.FindMessageByName(d.FullName()) // the stubs register every one
	return t.New().Interface()
}

// relay makes a streaming call, and passes on its answers.
func relay(ctx context.Context, conn *grpc.ClientConn, method string, req proto.Message, to grpc.ServerStream) error {
	from, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return err
	}
	_ = from.SendMsg(req) // if it fails, so does RecvMsg, with the cause
	if header, _ := from.Header(); header != nil {
		if err := to.SendHeader(nil); err != nil {
			return err
		}
	}
	for {
		part := newMessage(methodOf(method).Output())
		if err := from.RecvMsg(part); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := to.SendMsg(part); err != nil {
			return err
		}
	}
}
