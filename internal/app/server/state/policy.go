package state

import (
	"fmt"
	"maps"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Policy is a pool's policy as it is stored, and as the pool follows it.
type Policy struct {
	Text   policy.Text
	Config matchmaker.Config
	// Origin is the address of the replica whose file it came from, or "".
	Origin string
}

// SameAs reports whether two policies have the same settings.
func (p Policy) SameAs(other Policy) bool {
	return p.Text == other.Text || maps.Equal(p.Text.Settings(), other.Text.Settings())
}

func (p Policy) stored() *store.Policy {
	return &store.Policy{Text: string(p.Text), Origin: p.Origin, Binding: p.Text.HasLaterKeys()}
}

// Policy returns the policy in force, and whether the store has it. If the first release wrote
// the pool, the store has none, and the server follows its own file until a leader stores one.
func (v *View) Policy() (p Policy, stored bool) { return v.policy, v.policyIsStored }

// replayPolicy puts the policy of a record in force. To leave out a key that this version does
// not know would be to answer by another policy than the leader's, so that is an error.
func (s *State) replayPolicy(r *store.Record) error {
	if text := policy.Text(r.Policy.Text); text != s.policy.Text {
		config, _, err := policy.Parse(r.Policy.Text)
		if err != nil {
			return fmt.Errorf("%w: its policy cannot be followed: %w", store.ErrNewer, err)
		}
		config.Tick = s.policy.Config.Tick
		s.policy.Text, s.policy.Config = text, config
	}
	s.policy.Origin, s.policyIsStored = r.Policy.Origin, true
	return s.pool.Apply(matchmaker.Configured{Config: s.policy.Config, At: r.Time})
}

// SetPolicy puts a policy in force. It must be all that the transaction does. shared says
// that there may be replicas of the first release, which must stop if the policy changes.
func (tx *Tx) SetPolicy(p Policy, shared bool) error {
	s := tx.state
	p.Config.Tick = s.policy.Config.Tick
	changes, err := tx.Pool.Configure(tx.Now, p.Config)
	if err != nil {
		return err
	}
	tx.Record.Policy = p.stored()
	if shared && !p.SameAs(s.policy) {
		tx.Record.Policy.Binding = true
	}
	s.policy, s.policyIsStored = p, true
	tx.Acknowledge()
	tx.Add(changes[1:]) // the first is Configured, which the record's policy stands for
	return nil
}
