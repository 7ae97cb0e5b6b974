package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

// TermLease is how long a leader that has gone silent keeps its place.
const TermLease = 5 * time.Second

// ErrNotLeader is the fault of a write outside a [Term].
var ErrNotLeader = errors.New("this replica does not lead the pool")

var errInDoubt = errors.New("etcd did not say whether it took the write")

// A Term is one replica's time as the leader. It lasts as long as a key in etcd, which
// has a lease. The replica may learn of the end late, so every write checks the key.
type Term struct {
	client *clientv3.Client
	lease  clientv3.LeaseID
	ctx    context.Context
	end    context.CancelFunc

	key            string
	created        int64
	begun, revoked atomic.Bool // key and created are set before begun
}

// Context ends once the term is known to be over.
func (t *Term) Context() context.Context { return t.ctx }

// Resign ends the term. The next call of Extent, Campaign or Close tells etcd.
func (t *Term) Resign() { t.end() }

// Confirm fails unless the term still lasted at some time after it was called.
func (t *Term) Confirm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*firstAttempt)
	defer cancel()
	resp, err := t.client.Get(ctx, t.key)
	if err != nil {
		return err
	}
	if !t.holds(resp) {
		t.end()
	}
	if t.ctx.Err() != nil {
		return ErrNotLeader
	}
	return nil
}

func (t *Term) holds(key *clientv3.GetResponse) bool {
	return len(key.Kvs) == 1 && key.Kvs[0].CreateRevision == t.created
}

// Campaign waits until this replica leads. The others learn its card from
// [Etcd.Leaders]. The term ends with the context, if not before.
func (e *Etcd) Campaign(ctx context.Context, card string) (_ *Term, err error) {
	if before := e.term.Load(); before != nil {
		before.end()
	}
	if err := e.settle(ctx); err != nil {
		return nil, err
	}
	t := &Term{client: e.client}
	_, err = persist(ctx, readAttempts, func(ctx context.Context) error {
		granted, err := e.client.Grant(ctx, int64(TermLease/time.Second))
		if err == nil {
			t.lease = granted.ID
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.ctx, t.end = context.WithCancel(ctx)
	e.term.Store(t)
	defer func() {
		if err != nil {
			t.end()
		}
	}()
	session, err := concurrency.NewSession(e.client, concurrency.WithLease(t.lease), concurrency.WithContext(t.ctx))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(session.Ctx(), t.end)

	// A campaign that is cancelled resigns, and waits for etcd however long that takes.
	election, outcome := concurrency.NewElection(session, e.root+"election"), make(chan error, 1)
	go func() { outcome <- election.Campaign(t.ctx, card) }()
	select {
	case err = <-outcome:
	case <-t.ctx.Done():
		err = errors.New("the candidate's lease ran out")
	}
	if err != nil {
		return nil, err
	}
	t.key, t.created = election.Key(), election.Rev()
	t.begun.Store(true)
	// The election waits for older keys to go, and does not notice if its own has.
	_, err = persist(t.ctx, readAttempts, t.Confirm)
	return t, err
}

// Evict ends the candidacies, and any term, of those whose cards are picked. That is
// always safe, as it is no different from their leases running out.
func (e *Etcd) Evict(ctx context.Context, pick func(card string) bool) error {
	found, err := e.read(ctx, clientv3.OpGet(e.root+electionKeys, clientv3.WithPrefix()))
	if err != nil {
		return err
	}
	for _, kv := range found[0].Kvs {
		if pick(string(kv.Value)) {
			err = errors.Join(err, e.revoke(ctx, clientv3.LeaseID(kv.Lease)))
		}
	}
	return err
}

func (e *Etcd) revoke(ctx context.Context, lease clientv3.LeaseID) error {
	_, err := persist(ctx, readAttempts, func(ctx context.Context) error {
		_, err := e.client.Revoke(ctx, lease)
		return err
	})
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return nil
	}
	return err
}

// settle revokes the lease of a term that is over. After that, no write of the term
// that is still on its way can succeed.
func (e *Etcd) settle(ctx context.Context) error {
	t := e.term.Load()
	if t == nil || t.ctx.Err() == nil || t.revoked.Load() {
		return nil
	}
	if err := e.revoke(ctx, t.lease); err != nil {
		return err
	}
	t.revoked.Store(true)
	return nil
}

// Leaders yields the leader's card, or "" if none leads: at each change, and once a
// second. An error means that etcd did not answer that time.
func (e *Etcd) Leaders(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changed := make(chan struct{}, 1)
		go func() {
			for ok := true; ok; ok = pause(ctx) {
				for range e.client.Watch(ctx, e.root+electionKeys, clientv3.WithPrefix(), clientv3.WithCreatedNotify()) {
					select {
					case changed <- struct{}{}:
					default:
					}
				}
			}
		}()
		for tick := time.Tick(time.Second); ctx.Err() == nil && yield(e.leader(ctx)); {
			select {
			case <-changed:
			case <-tick:
			case <-ctx.Done():
			}
		}
	}
}

func (e *Etcd) leader(ctx context.Context) (card string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 2*firstAttempt)
	defer cancel()
	oldest, err := e.client.Get(ctx, e.root+electionKeys, clientv3.WithFirstCreate()...)
	if err != nil || len(oldest.Kvs) == 0 {
		return "", err
	}
	return string(oldest.Kvs[0].Value), nil
}

// A swap is a key that must have one value, and gets another. The empty value is an
// absent key's, and the zero swap asks for nothing.
type swap struct{ key, from, to string }

// fence returns the conditions of a write.
func (t *Term) fence(s swap) []clientv3.Cmp {
	leads := clientv3.Compare(clientv3.CreateRevision(t.key), "=", t.created)
	switch {
	case s.key == "":
		return []clientv3.Cmp{leads}
	case s.from == "":
		return []clientv3.Cmp{leads, clientv3.Compare(clientv3.Version(s.key), "=", 0)}
	}
	return []clientv3.Cmp{leads, clientv3.Compare(clientv3.Value(s.key), "=", s.from)}
}

// write is the one way in which a pool changes. It is safe to send again, as the swap
// tells whether an earlier attempt arrived.
func (e *Etcd) write(ctx context.Context, s swap, ops ...clientv3.Op) error {
	t := e.term.Load()
	if t == nil || !t.begun.Load() || t.ctx.Err() != nil {
		return ErrNotLeader
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()

	otherwise := []clientv3.Op{clientv3.OpGet(t.key)}
	if s.from != s.to {
		ops, otherwise = append(ops, clientv3.OpPut(s.key, s.to)), append(otherwise, clientv3.OpGet(s.key))
	}
	var resp *clientv3.TxnResponse
	repeated, err := persist(ctx, math.MaxInt, func(ctx context.Context) (err error) {
		resp, err = e.client.Txn(ctx).If(t.fence(s)...).Then(ops...).Else(otherwise...).Commit()
		return err
	})
	switch {
	case err != nil && (repeated || !refused(err)):
		return fmt.Errorf("%w: %w", errInDoubt, err)
	case err != nil || resp.Succeeded:
		return err
	case !t.holds((*clientv3.GetResponse)(resp.Responses[0].GetResponseRange())):
		t.end()
		return ErrNotLeader
	case repeated && s.from != s.to:
		if now := resp.Responses[1].GetResponseRange().Kvs; len(now) == 1 && string(now[0].Value) == s.to {
			return nil
		}
	}
	return fmt.Errorf("the write does not follow from %s as it is", s.key)
}
