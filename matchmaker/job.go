package matchmaker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// A Part says which task of an array, or which host of a multi-host job, a claim is for.
type Part struct {
	// Index counts from 0. A claim that replaces a lost one has the same index.
	Index int
	// Within is the attribute of PlaceWithin on which all the job's resources agree. It is empty if they may be anywhere.
	Within string
}

// Progress is how far an array or a multi-host job has got.
type Progress struct {
	// Waiting is how many more claims it would take, Running how many it has, and Done how many were released.
	Waiting, Running, Done int
}

// Progress reports false unless the request is an array, a multi-host job, or has PlaceWithin or PlaceAcross.
func (v *View) Progress(request string) (Progress, bool) {
	r := v.state.Request(request)
	if r == nil || r.Job == nil {
		return Progress{}, false
	}
	_, waiting := r.Job.Wants()
	if r.Job.IsArray() {
		waiting = r.Job.Tasks - r.Job.Running - r.Job.Done()
	}
	return Progress{max(waiting, 0), r.Job.Running, r.Job.Done()}, true
}

func (c Progressed) apply(w *state.Writer) { w.SetProgress(c.Request, c.Next, c.Retries) }

func (c Progressed) check(s *state.State) error {
	r := s.Request(c.Request)
	switch {
	case r == nil || r.Job == nil:
		return fmt.Errorf("the pool has no job %q", c.Request)
	case c.Next < max(r.Job.Next, r.Job.Running+len(c.Retries)):
		return fmt.Errorf("more than %d parts of the job %q have run", c.Next, c.Request)
	}
	previous := -1
	for _, index := range c.Retries {
		if index <= previous || index >= c.Next {
			return fmt.Errorf("the retry of part %d is out of order", index)
		}
		previous = index
	}
	return nil
}

// progressOf returns what a snapshot must say of a request beside its claims, if anything.
func progressOf(s *state.State, r *state.Request) (Progressed, bool) {
	if r.Job == nil || r.Job.Next == r.Job.Running {
		return Progressed{}, false
	}
	return Progressed{r.Name, r.Job.Next, slices.Collect(s.Retries(r))}, true
}

// checkShape says what is wrong with the attributes that make a request a job. It may replace a request of that name.
func checkShape(s *state.State, name string, ad *classad.Ad) error {
	old := s.Request(name)
	shape, err := state.ShapeOf(ad)
	started := old != nil && old.Job != nil && old.Job.Next > 0
	switch {
	case err != nil && !started && state.NewRequest(s.Policy, state.Entry{Ad: ad}).PassedOver:
		return nil // it will not be negotiated, and must not keep an HTCondor queue from being read
	case err != nil:
		return err
	case !shape.IsSingle() && gang.IsGang(ad):
		return errors.New("a gang ad cannot have ArraySize, MinHosts, MaxHosts, PlaceWithin or PlaceAcross")
	case !started:
		return nil
	case shape.IsSingle() || old.Job.IsArray() != (shape.Tasks > 0):
		return errors.New("it has started, so it cannot become another kind of request; withdraw it first")
	case old.Job.IsArray() && shape.Tasks < old.Job.Next:
		return fmt.Errorf("ArraySize is %d, but %d tasks have started; withdraw it to end them", shape.Tasks, old.Job.Next)
	}
	return nil
}

// checkMember says why a request cannot be one member of a gang, if it cannot.
func checkMember(ad *classad.Ad) error {
	shape, err := state.ShapeOf(ad)
	if err == nil && !shape.IsSingle() {
		err = errors.New("a member of a gang takes one claim, and cannot have ArraySize, MinHosts, MaxHosts, PlaceWithin or PlaceAcross")
	}
	return err
}
