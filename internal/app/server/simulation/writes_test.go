package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// Each step here makes one write, and says by what the model can tell that it took effect.

func adID(id matchmaker.ID) *pb.AdID { return &pb.AdID{Kind: pb.Kind(id.Kind), Name: id.Name} }

func sent(texts []string) (ads []*pb.Ad) {
	for _, text := range texts {
		ads = append(ads, &pb.Ad{Text: text})
	}
	return ads
}

func anyFailed(results []*pb.Result) bool {
	return slices.ContainsFunc(results, func(r *pb.Result) bool { return r.Failure != nil })
}

// defines reports whether an ad has some definitions, but for those that an operator has overridden.
// A job may have left at once, if the write asks for no more than it has done.
func (m *model) defines(id matchmaker.ID, set *classad.Ad) bool {
	e := m.entries[id]
	if e == nil {
		return m.finished[id]
	}
	for name, def := range set.All() {
		if !def.Equal(e.ad.Lookup(name)) && m.overrides[id.Name].Attributes.Lookup(name) == nil {
			return false
		}
	}
	return true
}

func advertise(kind matchmaker.Kind, ttl, acceptWithin time.Duration, texts []string) step {
	ads := map[matchmaker.ID]*classad.Ad{}
	for _, text := range texts {
		ad := classad.MustParse(text)
		ads[matchmaker.ID{Kind: kind, Name: textOf(ad, "Name")}] = ad
	}
	return step{text: fmt.Sprintf("advertise (ttl %v, accept within %v) %s", ttl, acceptWithin, strings.Join(texts, "\n     ")), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				for id := range ads {
					r.model.mayHaveRenewed[id] = time.Now()
				}
				resp, err := r.leader.api.Advertise(r.ctx, &pb.AdvertiseRequest{
					OperationId: operation, Kind: pb.Kind(kind), Ads: sent(texts), Ttl: durationpb.New(ttl), AcceptWithin: durationpb.New(acceptWithin),
				})
				return resp.GetRevision(), anyFailed(resp.GetResults()), err
			},
			tookEffect: func() bool {
				for id, ad := range ads {
					if !r.model.defines(id, ad) {
						return false
					}
				}
				return true
			},
		})
	}}
}

func patch(id matchmaker.ID, set string) step {
	return step{text: fmt.Sprintf("patch %s with %s", id.Name, set), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				r.model.mayHaveRenewed[id] = time.Now()
				resp, err := r.leader.api.Patch(r.ctx, &pb.PatchRequest{OperationId: operation, Id: adID(id), Set: &pb.Ad{Text: set}})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool { return r.model.defines(id, classad.MustParse(set)) },
		})
	}}
}

func withdraw(id matchmaker.ID) step {
	return step{text: "withdraw " + id.Name, do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.Withdraw(r.ctx, &pb.WithdrawRequest{OperationId: operation, Ids: []*pb.AdID{adID(id)}})
				return resp.GetRevision(), anyFailed(resp.GetResults()), err
			},
			tookEffect: func() bool { return r.model.entries[id] == nil },
		})
	}}
}

// onClaim is a write about the nth of the claims that there are, counting round. It must leave that one as tested.
func onClaim(verb string, n int, send func(r *run, operation string, id uint64) (*pb.Revision, error), test func(*matchmaker.Claim) bool) step {
	return step{text: fmt.Sprintf("%s the claim at position %d", verb, n), do: func(r *run) {
		if len(r.model.claims) == 0 {
			return
		}
		id := r.model.claims[n%len(r.model.claims)].ID
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				revision, err := send(r, operation, uint64(id))
				return revision, false, err
			},
			tookEffect: func() bool { return test(r.model.claim(id)) },
		})
	}}
}

func hasEnded(c *matchmaker.Claim) bool { return c == nil }

func release(n int) step {
	return onClaim("release", n, func(r *run, operation string, id uint64) (*pb.Revision, error) {
		resp, err := r.leader.api.ReleaseClaim(r.ctx, &pb.ReleaseClaimRequest{OperationId: operation, Id: id})
		return resp.GetRevision(), err
	}, hasEnded)
}

func refuse(n int) step {
	return onClaim("refuse", n, func(r *run, operation string, id uint64) (*pb.Revision, error) {
		resp, err := r.leader.api.RefuseClaim(r.ctx, &pb.RefuseClaimRequest{OperationId: operation, Id: id})
		return resp.GetRevision(), err
	}, hasEnded)
}

func accept(n int) step {
	return onClaim("accept", n, func(r *run, operation string, id uint64) (*pb.Revision, error) {
		resp, err := r.leader.api.AcceptClaim(r.ctx, &pb.AcceptClaimRequest{OperationId: operation, Id: id})
		return resp.GetRevision(), err
	}, func(c *matchmaker.Claim) bool { return c == nil || c.AcceptBy.IsZero() })
}

func cordon(resource string, undo bool) step {
	return step{text: fmt.Sprintf("cordon %s (undo: %v)", resource, undo), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.Cordon(r.ctx, &pb.CordonRequest{OperationId: operation, Resource: resource, Undo: undo})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool { return r.model.closed(resource, period{from: time.Now()}) != undo },
		})
	}}
}

func addWindow(resource string, in, length time.Duration) step {
	return step{text: fmt.Sprintf("cordon %s in %v for %v", resource, in, length), do: func(r *run) {
		from := time.Now().Add(in)
		window := &pb.Window{From: timestamppb.New(from), Until: timestamppb.New(from.Add(length))}
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.Cordon(r.ctx, &pb.CordonRequest{OperationId: operation, Resource: resource, Window: window})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool { return r.model.closed(resource, period{from, time.Second}) },
		})
	}}
}

// annotate overrides a resource's Zone, or with a zone of 2 gives it back its own.
func annotate(resource string, zone int) step {
	set, unset := fmt.Sprintf("[Zone = %d]", zone), []string(nil)
	if zone == 2 {
		set, unset = "[]", []string{"Zone"}
	}
	return step{text: fmt.Sprintf("annotate %s with %s, less %v", resource, set, unset), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.Annotate(r.ctx, &pb.AnnotateRequest{OperationId: operation, Resource: resource, Set: &pb.Ad{Text: set}, Unset: unset})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool {
				return r.model.overrides[resource].Attributes.Get("Zone").Equal(classad.MustParse(set).Get("Zone"))
			},
		})
	}}
}

func setCeiling(submitter string, ceiling float64) step {
	return step{text: fmt.Sprintf("set the ceiling of %s to %v", submitter, ceiling), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.SetAccount(r.ctx, &pb.SetAccountRequest{OperationId: operation, Name: submitter, Ceiling: &ceiling})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool { return r.model.ceilings[submitter] == ceiling },
		})
	}}
}

func applyIntent(texts []string) step {
	name := textOf(classad.MustParse(texts[0]), "Name")
	return step{text: "apply the intent " + strings.Join(texts, "\n     "), do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.ApplyIntent(r.ctx, &pb.ApplyIntentRequest{OperationId: operation, Name: name, Gang: &pb.Gang{Ads: sent(texts)}})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool {
				in := r.model.intents[name]
				return in != nil && slices.EqualFunc(in.ads, texts, func(ad *classad.Ad, text string) bool { return ad.Equal(classad.MustParse(text)) })
			},
		})
	}}
}

func deleteIntent(name string) step {
	return step{text: "delete the intent " + name, do: func(r *run) {
		r.write(&write{
			send: func(operation string) (*pb.Revision, bool, error) {
				resp, err := r.leader.api.DeleteIntent(r.ctx, &pb.DeleteIntentRequest{OperationId: operation, Name: name})
				return resp.GetRevision(), false, err
			},
			tookEffect: func() bool { return r.model.intents[name] == nil },
		})
	}}
}
