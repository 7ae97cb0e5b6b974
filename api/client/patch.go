package client

import (
	"context"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// Patch sets some attributes of one of the session's ads, and removes those whose Expr is nil.
// Unlike the client's own Patch, it also changes the ad that comes back after an expiry.
// While the ad is out of the pool it fails with [ReasonNoSuchAd], and changes nothing.
func (s *Session) Patch(ctx context.Context, name string, set ...classad.Attribute) error {
	defined := classad.New().With(set...)
	req := &pb.PatchRequest{Id: &pb.AdID{Kind: s.terms.Kind, Name: name}, Set: EncodeAd(defined)}
	for _, attr := range set {
		if defined.Lookup(attr.Name) == nil {
			req.Unset = append(req.Unset, attr.Name.String())
		}
	}
	// An ad on its way back from an expiry would undo the patch.
	s.reviving.Lock()
	defer s.reviving.Unlock()
	if _, err := s.client.Patch(ctx, req); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.ads[name]; held != nil {
		held.ad = held.ad.With(set...)
	}
	return nil
}
