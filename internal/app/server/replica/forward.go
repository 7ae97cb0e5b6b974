package replica

import (
	"bytes"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"path"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/wire"
)

const (
	secretHeader   = "symmatch-replica-secret"
	onBehalfHeader = "symmatch-on-behalf-bin"
)

// ServerName is what replicas ask for in a TLS handshake, to get the certificate that is in the candidateInfo.
const ServerName = "replica.symmatch.invalid"

func wasForwarded(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, secretHeader)) > 0
}

// Identify finds who is calling, directly or through another replica.
func (r *Replica) Identify(ctx context.Context) (*auth.Identity, error) {
	if !wasForwarded(ctx) {
		return r.directory.IdentifyPeer(ctx)
	}
	secret, names := metadata.ValueFromIncomingContext(ctx, secretHeader)[0], metadata.ValueFromIncomingContext(ctx, onBehalfHeader)
	if subtle.ConstantTimeCompare([]byte(secret), []byte(r.self.Secret)) != 1 || len(names) > 1 {
		return nil, errNoLeader // the candidateInfo is of a process that had this address before
	}
	if len(names) == 0 {
		return auth.Replica, nil
	}
	if id := r.directory.Named(names[0]); id != nil {
		return id, nil
	}
	return nil, fault.Unauthenticated.Errorf("the leader does not know the identity %q: give all replicas the same identities", names[0])
}

func (c candidateInfo) dial() (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if c.Certificate != nil {
		// The one certificate that is accepted stands in for authorities and host names.
		transport = credentials.NewTLS(&tls.Config{ServerName: ServerName, InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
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
	err := call(metadata.AppendToOutgoingContext(ctx, secretHeader, l.Secret, onBehalfHeader, auth.Caller(ctx).Name), l.conn)
	if status.Code(err) == codes.Unavailable && wire.Reason(err) == "" {
		return fault.NoLeader.Errorf("the leader at %s does not answer: %s", l.Address, status.Convert(err).Message())
	}
	return err
}

// methodOf returns nil for a method that is not of the API, such as a health check.
func methodOf(fullName string) protoreflect.MethodDescriptor {
	service := pb.File_symmatch_v1_service_proto.Services().ByName(protoreflect.FullName(path.Dir(fullName)).Name())
	if service == nil {
		return nil
	}
	return service.Methods().ByName(protoreflect.Name(path.Base(fullName)))
}

func newMessage(d protoreflect.MessageDescriptor) proto.Message {
	t, _ := protoregistry.GlobalTypes.FindMessageByName(d.FullName()) // the stubs register every one
	return t.New().Interface()
}

// relay makes a streaming call, and passes on its answers.
func relay(ctx context.Context, conn *grpc.ClientConn, method string, req proto.Message, answer protoreflect.MessageDescriptor, to grpc.ServerStream) error {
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
		part := newMessage(answer)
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
