package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// The election is that of etcd's package concurrency, with the same keys. The package itself
// is tied to one client, and so could not move to another member.

var errLeaseRanOut = errors.New("the candidate's lease ran out")

// Campaign waits until this replica leads. The others learn its card from
// [Etcd.Leaders]. The term ends with the context, if not before.
func (e *Etcd) Campaign(ctx context.Context, card string) (*Term, error) {
	if before := e.term.Load(); before != nil {
		before.end()
	}
	if err := e.settle(ctx); err != nil {
		return nil, err
	}
	t := &Term{members: e.members}
	_, err := e.members.persist(ctx, readAttempts, func(ctx context.Context, client *clientv3.Client) error {
		granted, err := client.Grant(ctx, int64(TermLease/time.Second))
		if err == nil {
			t.lease = granted.ID
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.key = fmt.Sprintf("%s%s%x", e.root, electionKeys, t.lease)
	t.ctx, t.end = context.WithCancel(ctx)
	e.term.Store(t)
	go t.keepAlive()
	if err := e.standInLine(t, card); err != nil {
		t.end()
		return nil, err
	}
	t.begun.Store(true)
	return t, nil
}

// standInLine writes the term's key, and returns once it is the oldest.
func (e *Etcd) standInLine(t *Term, card string) error {
	_, err := e.members.persist(t.ctx, readAttempts, func(ctx context.Context, client *clientv3.Client) error {
		_, err := client.Put(ctx, t.key, card, clientv3.WithLease(t.lease))
		return err
	})
	if err != nil {
		return err
	}
	for line, err := range e.lines(t.ctx) {
		switch place := slices.IndexFunc(line, func(kv *mvccpb.KeyValue) bool { return string(kv.Key) == t.key }); {
		case refused(err):
			return err
		case err != nil: // if it lasts, the lease runs out
		case place < 0:
			return errLeaseRanOut
		case place == 0:
			t.created = line[0].CreateRevision
			return nil
		}
	}
	return errLeaseRanOut
}

// Candidates returns the cards of the leader and of all who stand for election.
func (e *Etcd) Candidates(ctx context.Context) ([]string, error) {
	line, err := e.line(ctx)
	return convert(line, func(kv *mvccpb.KeyValue) string { return string(kv.Value) }), err
}

// Evict ends the candidacies, and any term, of those whose cards are picked. That is
// always safe, as it is no different from their leases running out.
func (e *Etcd) Evict(ctx context.Context, pick func(card string) bool) error {
	line, err := e.line(ctx)
	for _, kv := range line {
		if pick(string(kv.Value)) {
			err = errors.Join(err, e.revoke(ctx, clientv3.LeaseID(kv.Lease)))
		}
	}
	return err
}

// Leaders yields the leader's card, or "" if none leads: at each change, and once a
// second. An error means that etcd did not answer that time.
func (e *Etcd) Leaders(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for line, err := range e.lines(ctx) {
			card := ""
			if len(line) > 0 {
				card = string(line[0].Value)
			}
			if !yield(card, err) {
				return
			}
		}
	}
}

// line returns the candidates' keys, the oldest first.
func (e *Etcd) line(ctx context.Context) ([]*mvccpb.KeyValue, error) {
	found, err := e.members.get(ctx, e.root+electionKeys, clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend))
	if err != nil {
		return nil, err
	}
	return found.Kvs, nil
}

// lines yields the line at each change, and once a second, so it does not depend on its watch.
func (e *Etcd) lines(ctx context.Context) iter.Seq2[[]*mvccpb.KeyValue, error] {
	return func(yield func([]*mvccpb.KeyValue, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changed := make(chan struct{}, 1)
		notify := func(clientv3.WatchResponse) bool {
			select {
			case changed <- struct{}{}:
			default:
			}
			return true
		}
		go func() {
			for ok := true; ok; ok = sleep(ctx, probeEvery) {
				e.members.watch(ctx, notify, e.root+electionKeys, clientv3.WithPrefix(), clientv3.WithCreatedNotify())
			}
		}()
		for tick := time.Tick(time.Second); ctx.Err() == nil; {
			brief, cancel := context.WithTimeout(ctx, 2*firstAttempt)
			line, err := e.line(brief)
			cancel()
			if !yield(line, err) {
				return
			}
			select {
			case <-changed:
			case <-tick:
			case <-ctx.Done():
			}
		}
	}
}
