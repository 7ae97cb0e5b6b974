package httpapi

import (
	"context"
	"net/http"

	"google.golang.org/grpc/metadata"

	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/web"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// samplerHeader marks the calls with which the web page samples the pool's use while no one looks.
// Like callerHeader, it cannot come from outside this process.
const samplerHeader = "symmatch-sampler"

var sampler = &auth.Identity{Name: "(web page)", Role: auth.Reader, Limits: auth.Limits{MaxRequestBytes: wire.MaxMessageBytes}}

// startPage returns the web page, which calls the API as whoever is signed in, and a function that ends its streams.
func (s *Server) startPage() (_ *web.Site, stop func()) {
	site := web.New(web.Options{
		API: web.APIOver(s.conn),
		Authenticate: func(r *http.Request, token string) (context.Context, error) {
			authorization := r.Header.Values("Authorization")
			if token != "" {
				authorization = []string{"Bearer " + token}
			}
			caller, err := s.options.Directory.Authenticate(authorization, r.TLS)
			if err != nil {
				return nil, err
			}
			return metadata.AppendToOutgoingContext(r.Context(), callerHeader, caller.Name), nil
		},
		AcceptsHost: s.acceptsHost, Log: s.options.Log,
	})
	ctx, stop := context.WithCancel(metadata.AppendToOutgoingContext(context.Background(), samplerHeader, "true"))
	go site.Run(ctx)
	return site, stop
}
