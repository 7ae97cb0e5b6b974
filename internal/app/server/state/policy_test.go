package state

import (
	"errors"
	"testing"

	"github.com/symmatch/symmatch/internal/app/store"
)

func TestAPolicyWithAnUnknownKeyIsNotFollowed(t *testing.T) {
	s, err := newState(Policy{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s.takeView()
	err = s.Apply(&store.Record{Revision: s.revision.Next(), Policy: &store.Policy{Text: "a_later_key: 1"}}, 0)
	if !errors.Is(err, store.ErrNewer) {
		t.Errorf("got %v", err)
	}
}
