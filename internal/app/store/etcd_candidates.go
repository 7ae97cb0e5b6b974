package store

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Candidates returns the cards of the leader and of all who stand for election.
func (e *Etcd) Candidates(ctx context.Context) ([]string, error) {
	found, err := e.read(ctx, clientv3.OpGet(e.root+electionKeys, clientv3.WithPrefix()))
	if err != nil {
		return nil, err
	}
	var cards []string
	for _, kv := range found[0].Kvs {
		cards = append(cards, string(kv.Value))
	}
	return cards, nil
}
