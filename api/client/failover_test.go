package client_test

import (
	"context"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestCallsWithShortDeadlinesLeaveAServerThatHangs(t *testing.T) {
	t.Parallel()
	hung, well := st.Start(t, st.Config(t)), st.Start(t, st.Config(t))
	hang := grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
			if conn.Target() == "passthrough:///"+hung.Addr() {
				<-ctx.Done()
				return status.FromContextError(ctx.Err()).Err()
			}
			return invoke(ctx, method, req, reply, conn, opts...)
		})
	c := st.Dial(t, hung.Addr()+","+well.Addr(), client.Options{Dial: []grpc.DialOption{hang}})
	st.Eventually(t, "a call is answered", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		_, err := c.Status(ctx, &pb.StatusRequest{})
		return err == nil
	})
}

func TestConnectForAppliesOnlyWhileNoServerAnswers(t *testing.T) {
	plain := status.New(codes.Unavailable, "not now")
	noLeader := st.Must(plain.WithDetails(&errdetails.ErrorInfo{Reason: "NO_LEADER", Domain: "symmatch"}))(t)
	for failure, want := range map[*status.Status]int{plain: 1, noLeader: 3} {
		attempts := 0
		failTwice := grpc.WithChainUnaryInterceptor(
			func(context.Context, string, any, any, *grpc.ClientConn, grpc.UnaryInvoker, ...grpc.CallOption) error {
				if attempts++; attempts <= 2 {
					return failure.Err()
				}
				return nil
			})
		c := st.Dial(t, "127.0.0.1:0", client.Options{ConnectFor: time.Nanosecond, Dial: []grpc.DialOption{failTwice}})
		if _, err := c.Status(t.Context(), &pb.StatusRequest{}); attempts != want {
			t.Errorf("with %v: %d attempts and %v, want %d", failure.Details(), attempts, err, want)
		}
	}
}
