package store

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/symmatch/symmatch/internal/app/localetcd"
)

func openEtcdWith(t *testing.T, options EtcdOptions) *Etcd {
	options.Pool, options.CompactedWithin = "p", time.Hour
	if options.Log == nil {
		options.Log = slog.Default()
	}
	e, err := OpenEtcd(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestCallsAndWatchesLeaveAMemberThatHangs(t *testing.T) {
	address, ctx := startEtcd(t), t.Context()
	links := map[string]*localetcd.Link{}
	var options EtcdOptions
	for range 3 {
		link := linkTo(t, address)
		links[link.Addr().String()], options.Endpoints = link, append(options.Endpoints, link.Addr().String())
	}
	e := lead(t, openEtcdWith(t, options))
	at := Revision{1, 0}
	check(t, e.Checkpoint(ctx, at, records("empty")))
	next, stop := iter.Pull2(e.Follow(ctx, at))
	defer stop()
	for _, text := range []string{"one", "two", "three"} {
		if text != "one" {
			defer links[e.members.inUse.Load().endpoint].Cut()()
		}
		at = at.Next()
		check(t, e.Append(ctx, at, []byte(text)))
		if got, err, _ := next(); err != nil || string(got) != text {
			t.Fatalf("got %q, %v; want %q", got, err, text)
		}
	}
	check(t, e.term.Load().Confirm(ctx))
	// A replica can also start while its first members hang.
	expect(t, openEtcdWith(t, options).Commits(ctx, Revision{1, 2}), "three")
}

func TestWatchesAndElectionsOutliveTheirAuthTokens(t *testing.T) {
	address, ctx := startEtcd(t, "--auth-token-ttl=1", "--bcrypt-cost=4"), t.Context()
	check(t, localetcd.EnableAuth(ctx, clientOf(openEtcd(t, address, "p")), "p"))
	options := EtcdOptions{Endpoints: []string{address}, User: "p", Password: localetcd.Password}
	first, second := lead(t, openEtcdWith(t, options)), openEtcdWith(t, options)
	elected := make(chan error)
	go func() {
		_, err := second.Campaign(ctx, "second")
		elected <- err
	}()
	time.Sleep(3 * time.Second) // etcd looks for expired tokens once a second
	second.members.watch(ctx, func(first clientv3.WatchResponse) bool {
		check(t, first.Err())
		return false
	}, second.root, clientv3.WithPrefix(), clientv3.WithCreatedNotify())
	check(t, first.Close())
	check(t, <-elected)
	check(t, second.Checkpoint(ctx, Revision{1, 0}, records("empty")))
}

// editingStatus changes etcd's answers to Status.
func editingStatus(edit func(*etcdserverpb.StatusResponse) error) []grpc.DialOption {
	return []grpc.DialOption{grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
			err := invoke(ctx, method, req, reply, conn, opts...)
			if status, ok := reply.(*etcdserverpb.StatusResponse); ok && err == nil {
				return edit(status)
			}
			return err
		})}
}

func TestTheGuardCountsTheFileEvenIfStatusIsForRoot(t *testing.T) {
	address, ctx := startEtcd(t, "--quota-backend-bytes=64000000"), t.Context()
	client := clientOf(openEtcd(t, address, "p"))
	for range 4 {
		_, err := client.Put(ctx, "ballast", strings.Repeat("x", 1<<20))
		check(t, err)
	}
	deleted, err := client.Delete(ctx, "ballast")
	check(t, err)
	// Freed pages count as free only after further commits.
	for revision := deleted.Header.Revision; revision < deleted.Header.Revision+3; revision++ {
		_, err = client.Compact(ctx, revision, clientv3.WithCompactPhysical())
		check(t, err)
		_, err = client.Put(ctx, "small", "")
		check(t, err)
	}
	for name, dial := range map[string][]grpc.DialOption{
		"status":  nil,
		"metrics": editingStatus(func(*etcdserverpb.StatusResponse) error { return rpctypes.ErrGRPCPermissionDenied }),
	} {
		e := openEtcdWith(t, EtcdOptions{Endpoints: []string{address}, dial: dial})
		if s := e.Space(); s.File < 4<<20 || s.InUse == 0 || s.InUse > 1<<20 || s.Quota != 64000000 || e.Room() != nil {
			t.Errorf("by its %s, etcd has %+v, %v", name, s, e.Room())
		}
		err := openEtcdWith(t, EtcdOptions{Endpoints: []string{address}, dial: dial, Quota: e.Size()}).Room()
		if !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "defrag") {
			t.Errorf("by its %s, with the file at the quota: %v", name, err)
		}
	}
}

func TestAnOldEtcdIsReported(t *testing.T) {
	address := startEtcd(t)
	for version, want := range map[string]bool{"3.4.37": true, "3.5.0": false, "3.10.1": false} {
		lines := make(lineWriter, 1)
		openEtcdWith(t, EtcdOptions{
			Endpoints: []string{address}, Log: slog.New(slog.NewTextHandler(lines, nil)),
			dial: editingStatus(func(s *etcdserverpb.StatusResponse) error {
				s.Version = version
				return nil
			}),
		})
		if warned := len(lines) > 0 && strings.Contains(<-lines, "not supported"); warned != want {
			t.Errorf("%s: warned is %v", version, warned)
		}
	}
}
