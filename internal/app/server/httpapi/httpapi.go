// Package httpapi serves the API as HTTP/JSON, with /openapi.json, /metrics, /healthz and the web page.
package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	gateway "github.com/symmatch/symmatch/internal/app/server/gateway"
	"github.com/symmatch/symmatch/internal/app/web"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// callerHeader carries the caller's name from the HTTP side to its gRPC server.
// Only that server reads it, and nothing outside this process can reach that server.
const callerHeader = "symmatch-caller-bin"

// maxBodyBytes leaves room for JSON's overhead. The guard measures the message itself.
const maxBodyBytes = 4 * wire.MaxMessageBytes

// A Server serves HTTP/JSON by making gRPC calls to a server of its own in memory,
// which has the same guard and the same service as the one on the network.
type Server struct {
	options Options
	http    *http.Server
	inner   *grpc.Server
	conn    *grpc.ClientConn
	// stopPage ends the web page's streams.
	stopPage func()
}

// Options are the parts of the server that HTTP is served from.
type Options struct {
	// NewGRPC returns a gRPC server of the service that finds its callers with identify.
	NewGRPC   func(identify func(context.Context) (*auth.Identity, error)) *grpc.Server
	Directory *auth.Live
	Metrics   prometheus.Gatherer
	TLS       *tls.Config // nil if TLS is off
	// OnlyLoopback refuses a request whose Host is not this machine, for as long as there are no identities.
	OnlyLoopback bool
	Log          *slog.Logger
}

// New sets up the routes. [Server.Stop] must be called in the end.
func New(o Options) (*Server, error) {
	s := &Server{options: o, inner: o.NewGRPC(func(ctx context.Context) (*auth.Identity, error) {
		if names := metadata.ValueFromIncomingContext(ctx, callerHeader); len(names) == 1 {
			if id := o.Directory.Named(names[0]); id != nil {
				return id, nil
			}
		}
		if len(metadata.ValueFromIncomingContext(ctx, samplerHeader)) > 0 {
			return sampler, nil
		}
		return nil, fault.Unauthenticated.Errorf("the caller is not known")
	})}
	pipe := bufconn.Listen(256 << 10)
	var err error
	s.conn, err = grpc.NewClient("passthrough:///gateway",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	// No header of the caller's becomes metadata unless it is named below.
	noHeaders := runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false })
	api := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonCodec),
		runtime.WithErrorHandler(writeHTTPError),
		runtime.WithStreamErrorHandler(func(_ context.Context, err error) *status.Status { return status.Convert(withReason(err)) }),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		noHeaders,
		runtime.WithMetadata(func(_ context.Context, r *http.Request) metadata.MD {
			return metadata.MD{callerHeader: {auth.Caller(r.Context()).Name}, wire.AtLeastHeader: r.Header.Values(wire.AtLeastHeader)}
		}),
		runtime.WithDisablePathLengthFallback())
	if err := errors.Join(
		gateway.RegisterMatchmakerServiceHandler(context.Background(), api, s.conn),
		gateway.RegisterOperatorServiceHandler(context.Background(), api, s.conn),
	); err != nil {
		return nil, errors.Join(err, s.conn.Close())
	}
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", runtime.NewServeMux(noHeaders, runtime.WithHealthzEndpoint(healthpb.NewHealthClient(s.conn))))
	routes.Handle("GET /metrics", s.admit(api, promhttp.HandlerFor(o.Metrics, promhttp.HandlerOpts{})))
	routes.Handle("GET /openapi.json", s.admit(api, http.HandlerFunc(serveOpenAPI)))
	routes.Handle("/v1/", s.admit(api, limitBody(api)))
	var page *web.Site
	page, s.stopPage = s.startPage()
	routes.Handle(web.Root, page)
	routes.Handle("GET /{$}", http.RedirectHandler(web.Root, http.StatusSeeOther))
	s.http = &http.Server{
		Handler:           routes,
		TLSConfig:         o.TLS.Clone(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	go func() { _ = s.inner.Serve(pipe) }() // it fails only once it is stopped
	return s, nil
}

// admit finds who is calling. Every identity is at least a reader.
func (s *Server) admit(api *runtime.ServeMux, next http.Handler) http.Handler {
	// A web page cannot speak gRPC, but it can make a browser send HTTP to this
	// machine: across origins, or under a name of its own that resolves to loopback.
	var origins http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorization := r.Header.Values("Authorization")
		identify := func() (*auth.Identity, error) { return s.options.Directory.Authenticate(authorization, r.TLS) }
		caller, err := identify()
		if host := (&url.URL{Host: r.Host}).Hostname(); !s.acceptsHost(host) {
			err = fault.CrossOrigin.Errorf("without authentication, the server answers only to localhost or a loopback address, not to %q", host)
		} else if refusal := origins.Check(r); refusal != nil {
			err = fault.CrossOrigin.Errorf("%v", refusal)
		}
		if err != nil {
			s.options.Log.Warn("refused an HTTP request", "path", r.URL.Path, "peer", r.RemoteAddr, "error", err)
		}
		if err := cmp.Or(err, checkNoQuery(r)); err != nil {
			runtime.HTTPError(r.Context(), api, jsonCodec, w, r, err)
			return
		}
		ctx := auth.WithCaller(r.Context(), caller)
		if r.URL.Path == "/v1/watch" {
			known, stop := s.options.Directory.WhileKnown(ctx, identify)
			defer stop()
			ctx = known
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (s *Server) acceptsHost(host string) bool {
	return !s.options.OnlyLoopback || s.options.Directory.Named("") == nil || wire.IsLoopback(host)
}

// Serve answers requests until [Server.Stop].
func (s *Server) Serve(l net.Listener) error {
	if s.http.TLSConfig != nil {
		return s.http.ServeTLS(l, "", "")
	}
	return s.http.Serve(l)
}

// Stop lets calls finish until the context ends.
func (s *Server) Stop(ctx context.Context) {
	s.stopPage()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // of the listener, which Shutdown has closed
	}
	_ = s.conn.Close() // it fails only the second time
	s.inner.Stop()
}
