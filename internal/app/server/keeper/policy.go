package keeper

import (
	"context"
	"log/slog"

	"github.com/symmatch/symmatch/internal/app/server/audit"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
)

// SetPolicy puts a policy in force in a commit of its own, and returns once that is
// published. Any goroutine may call it while the keeper leads.
func (k *Keeper) SetPolicy(ctx context.Context, p state.Policy) error {
	return k.await(ctx, k.policies, &call{ctx: ctx, run: k.puttingInForce(p), done: make(chan struct{})})
}

func (k *Keeper) puttingInForce(p state.Policy) func(*state.Tx) error {
	_, shared := k.store.(*store.Etcd)
	return func(tx *state.Tx) error {
		if inForce, stored := k.state.View().Policy(); stored && inForce.SameAs(p) {
			return nil
		}
		return tx.SetPolicy(p, shared)
	}
}

// AdoptOwnPolicy makes the keeper, when it next leads, put the policy of the server's own file in force.
// Otherwise it does that only if the store has none.
func (k *Keeper) AdoptOwnPolicy() { k.adoptOwnPolicy = true }

// settlePolicy comes first in a turn, so that nothing is granted by a policy that is about to
// be replaced. It reports false if the store failed.
func (k *Keeper) settlePolicy(ctx context.Context) bool {
	if _, stored := k.state.View().Policy(); k.adoptOwnPolicy || !stored {
		if k.commitPolicy(ctx, k.puttingInForce(k.ownPolicy())) != nil {
			return false
		}
		k.adoptOwnPolicy = false
	}
	select {
	case c := <-k.policies:
		if err := c.ctx.Err(); err != nil {
			c.answer(err)
		} else {
			c.answer(k.commitPolicy(ctx, c.run))
		}
	default:
	}
	return k.Failure() == nil
}

func (k *Keeper) commitPolicy(ctx context.Context, run func(*state.Tx) error) (err error) {
	if err := k.endCommit(ctx); err != nil {
		k.fail(ctx, err)
		return k.Failure()
	}
	tx := k.state.Begin(k.config.Now(), nil)
	if crash := fault.Recover(k.log, func() { err = run(tx) }); crash != nil {
		err = crash
	}
	if err == nil && tx.Empty() {
		return nil
	}
	if err == nil {
		err = k.commit(ctx, tx.Record)
	}
	if err != nil {
		k.fail(ctx, err)
		return k.Failure()
	}
	k.moreToNegotiate = true
	audit.Write(ctx, k.log, "put a policy in force", slog.String("revision", tx.Record.Revision.String()), slog.String("policy", tx.Record.Policy.Text))
	return nil
}
