package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// The first attempt at a call is short, because etcd drops without a word what was
	// on its way to a leader that has died. After a time-out, the next gets twice as long.
	firstAttempt = time.Second
	readAttempts = 4
	lastAttempt  = firstAttempt << (readAttempts - 1)

	// The member in use is probed this often, and the others once it has taken as long to answer.
	probeEvery = 300 * time.Millisecond
	retryPause = 50 * time.Millisecond
)

var errMemberChanged = errors.New("the call was given up for another member of etcd")

// A member is one of etcd's endpoints, with a client that talks to no other.
type member struct {
	endpoint string
	// dialed is closed once client or refusal is set.
	dialed  chan struct{}
	client  *clientv3.Client
	refusal error

	measured atomic.Pointer[measurement]
}

// dial tries until it has a client or etcd refuses the user. Without a user it does not wait for etcd.
func (m *member) dial(ctx context.Context, options EtcdOptions) {
	defer close(m.dialed)
	for {
		m.client, m.refusal = clientv3.New(clientv3.Config{
			Context: ctx, Endpoints: []string{m.endpoint}, TLS: options.TLS, Username: options.User, Password: options.Password,
			DialTimeout: lastAttempt, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 3 * time.Second,
			// gRPC's own back-off would leave a member unused for up to two minutes.
			DialOptions: append([]grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{
				Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
				MinConnectTimeout: 5 * time.Second,
			})}, options.dial...),
			Logger: zap.NewNop(),
		})
		if m.refusal == nil || refused(m.refusal) || !sleep(ctx, retryPause) {
			return
		}
	}
}

// An etcdCall is a use of one member's client.
type etcdCall func(context.Context, *clientv3.Client) error

func (m *member) do(ctx context.Context, call etcdCall) error {
	select {
	case <-m.dialed:
	case <-ctx.Done():
		return ctx.Err()
	}
	if m.refusal != nil {
		return m.refusal
	}
	return call(ctx, m.client)
}

// members sends all calls to one member of etcd, for as long as that one can serve them.
//
// etcd's own client takes the members in turn, and skips only one that it cannot connect
// to. A member that is frozen, or cut off from its peers, keeps its connections.
type members struct {
	all     []*member
	inUse   atomic.Pointer[choice]
	log     *slog.Logger
	ctx     context.Context // ends with close
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// A choice is the use of one member. Its context ends when another is chosen.
type choice struct {
	*member
	ctx context.Context
	end context.CancelFunc
}

// dialMembers starts with the first endpoint. The key is one that the user may read.
func dialMembers(options EtcdOptions, key string) *members {
	ms := &members{log: options.Log}
	ms.ctx, ms.cancel = context.WithCancel(context.Background())
	for _, endpoint := range options.Endpoints {
		m := &member{endpoint: endpoint, dialed: make(chan struct{})}
		ms.all = append(ms.all, m)
		ms.running.Go(func() { m.dial(ms.ctx, options) })
	}
	ms.use(ms.all[0])
	if len(ms.all) > 1 {
		ms.running.Go(func() { ms.keepChoosing(key) })
	}
	return ms
}

func (ms *members) close() {
	ms.cancel()
	ms.running.Wait()
	for _, m := range ms.all {
		if m.client != nil {
			_ = m.client.Close() // its only error is that it has been cancelled
		}
	}
}

func (ms *members) use(m *member) {
	next := &choice{member: m}
	next.ctx, next.end = context.WithCancel(context.Background())
	if before := ms.inUse.Swap(next); before != nil {
		ms.log.Warn("a member of etcd is slow to answer, so another takes its place", "from", before.endpoint, "to", m.endpoint)
		before.end()
	}
}

func (ms *members) keepChoosing(key string) {
	for sleep(ms.ctx, probeEvery) {
		current := ms.inUse.Load().member
		if m := ms.firstToRead(key, current); m != current {
			ms.use(m)
		}
	}
}

// firstToRead returns the member that first answers a linearizable read, which takes a
// quorum. The current one has a head start, and is returned if none answers.
func (ms *members) firstToRead(key string, current *member) *member {
	ctx, cancel := context.WithTimeout(ms.ctx, 2*firstAttempt)
	defer cancel()
	answered := make(chan *member, len(ms.all))
	for _, m := range ms.all {
		ms.running.Go(func() {
			if m != current && !sleep(ctx, probeEvery) {
				return
			}
			err := m.do(ctx, func(ctx context.Context, client *clientv3.Client) error {
				_, err := client.Get(ctx, key)
				return err
			})
			if err == nil {
				answered <- m
			}
		})
	}
	select {
	case m := <-answered:
		return m
	case <-ctx.Done():
		return current
	}
}

// do makes a call on the member in use, and cancels it if another is chosen meanwhile.
func (ms *members) do(ctx context.Context, call etcdCall) error {
	chosen := ms.inUse.Load()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(chosen.ctx, cancel)()
	err := chosen.do(ctx, call)
	if err != nil && chosen.ctx.Err() != nil {
		return errMemberChanged
	}
	return err
}

// persist makes a call until etcd answers it, and says whether it took more than one attempt.
func (ms *members) persist(ctx context.Context, attempts int, call etcdCall) (repeated bool, err error) {
	for limit := firstAttempt; ; repeated = true {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err = ms.do(attempt, call)
		if attempt.Err() != nil {
			limit = min(2*limit, lastAttempt)
		}
		cancel()
		if errors.Is(err, rpctypes.ErrNoSpace) {
			return repeated, fmt.Errorf("%w: %w", ErrFull, err)
		}
		if !errors.Is(err, errMemberChanged) {
			attempts--
		}
		if err == nil || refused(err) || attempts == 0 || !sleep(ctx, retryPause) {
			return repeated, err
		}
	}
}

// get reads a range as of a moment that is no earlier than the call. It is no transaction,
// since an etcd before 3.6 refuses those at its quota even if they only read.
func (ms *members) get(ctx context.Context, key string, options ...clientv3.OpOption) (found *clientv3.GetResponse, _ error) {
	_, err := ms.persist(ctx, readAttempts, func(ctx context.Context, client *clientv3.Client) (err error) {
		found, err = client.Get(ctx, key, options...)
		return err
	})
	return found, err
}

// watch shows each response to visit, until that returns false or the watch ends for any reason.
func (ms *members) watch(ctx context.Context, visit func(clientv3.WatchResponse) bool, key string, options ...clientv3.OpOption) {
	_ = ms.do(clientv3.WithRequireLeader(ctx), func(ctx context.Context, client *clientv3.Client) error {
		// Each watch has a stream of its own. etcd checks a new watch against the auth
		// token that its stream began with, which may have expired since.
		watcher := clientv3.NewWatcher(client)
		defer watcher.Close()
		for batch := range watcher.Watch(ctx, key, options...) {
			if !visit(batch) {
				break
			}
		}
		return nil
	})
}

// refused reports whether etcd has answered, so that it is of no use to ask again.
func refused(err error) bool {
	code := status.Code(err)
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = known.Code()
	}
	switch code {
	case codes.InvalidArgument, codes.PermissionDenied, codes.Unauthenticated, codes.FailedPrecondition, codes.NotFound, codes.OutOfRange:
		return true
	default:
		return errors.Is(err, rpctypes.ErrNoSpace)
	}
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
