package backend

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/internal/app/cli/input"
)

// Remote is a server's pool. Its methods return gRPC's errors as they are.
type Remote struct {
	Client *client.Client
	Loader *input.Loader
	// RequestFiles hold requests to ask about. They are not added to the pool.
	RequestFiles []string
	// Now is the time that expressions see, or nil for the server's clock.
	Now *timestamppb.Timestamp

	loaded   bool
	requests []input.Ad
}

// Load reads the requests.
func (r *Remote) Load() (requests []input.Ad, err error) {
	if !r.loaded {
		r.requests, err = r.Loader.Load(r.RequestFiles)
		r.loaded = err == nil
	}
	return r.requests, err
}
