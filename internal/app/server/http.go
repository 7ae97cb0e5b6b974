package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"

	gateway "github.com/symmatch/symmatch/internal/app/server/gateway"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// callerHeader carries the caller's name from the HTTP side to its gRPC server.
// Only that server reads it, and nothing outside this process can reach that server.
const callerHeader = "symmatch-caller-bin"

// maxBodyBytes leaves room for JSON's overhead. The guard measures the message itself.
const maxBodyBytes = 4 * wire.MaxMessageBytes

// A front serves HTTP/JSON by making gRPC calls to a server of its own in memory,
// which has the same guard and the same service as the one on the network.
type front struct {
	http  *http.Server
	inner *grpc.Server
	conn  *grpc.ClientConn
}

func (s *Server) newFront() (*front, error) {
	f := &front{inner: s.newGRPC(func(ctx context.Context) (*Identity, error) {
		if names := metadata.ValueFromIncomingContext(ctx, callerHeader); len(names) == 1 && s.directory.byName[names[0]] != nil {
			return s.directory.byName[names[0]], nil
		}
		return nil, unauthenticated.errorf("the caller is not known")
	})}
	pipe := bufconn.Listen(256 << 10)
	var err error
	f.conn, err = grpc.NewClient("passthrough:///gateway",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxBodyBytes)))
	if err != nil {
		return nil, err
	}
	// No header of the caller's becomes metadata unless it is named below.
	noHeaders := runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false })
	api := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonCodec),
		runtime.WithErrorHandler(writeHTTPError),
		runtime.WithRoutingErrorHandler(writeRoutingError),
		noHeaders,
		runtime.WithMetadata(func(_ context.Context, r *http.Request) metadata.MD {
			return metadata.MD{callerHeader: {callerOf(r.Context()).Name}, wire.AtLeastHeader: r.Header.Values(wire.AtLeastHeader)}
		}),
		runtime.WithDisablePathLengthFallback())
	if err := gateway.RegisterMatchmakerServiceHandler(context.Background(), api, f.conn); err != nil {
		return nil, errors.Join(err, f.conn.Close())
	}
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", runtime.NewServeMux(noHeaders, runtime.WithHealthzEndpoint(healthpb.NewHealthClient(f.conn))))
	routes.Handle("GET /metrics", s.admitHTTP(api, promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{})))
	routes.Handle("/v1/", s.admitHTTP(api, http.MaxBytesHandler(api, maxBodyBytes)))
	f.http = &http.Server{
		Handler:           routes,
		TLSConfig:         s.tls.Clone(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	go func() { _ = f.inner.Serve(pipe) }() // it fails only once it is stopped
	return f, nil
}

// admitHTTP finds who is calling. Every identity is at least a reader.
func (s *Server) admitHTTP(api *runtime.ServeMux, next http.Handler) http.Handler {
	// A web page cannot speak gRPC, but it can make a browser send HTTP to this
	// machine: across origins, or under a name of its own that resolves to loopback.
	var origins http.CrossOriginProtection
	onlyLoopback := len(s.config.Identities) == 0 && !s.config.Insecure
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.directory.authenticate(r.Header.Values("Authorization"), r.TLS)
		if host := (&url.URL{Host: r.Host}).Hostname(); onlyLoopback && !wire.IsLoopback(host) {
			err = crossOrigin.errorf("without authentication, the server answers only to localhost or a loopback address, not to %q", host)
		} else if refusal := origins.Check(r); refusal != nil {
			err = crossOrigin.errorf("%v", refusal)
		}
		if err != nil {
			s.log.Warn("refused an HTTP request", "path", r.URL.Path, "peer", r.RemoteAddr, "error", err)
		}
		if err := cmp.Or(err, checkNoQuery(r)); err != nil {
			runtime.HTTPError(r.Context(), api, jsonCodec, w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
}

func (f *front) serve(l net.Listener) error {
	if f.http.TLSConfig != nil {
		return f.http.ServeTLS(l, "", "")
	}
	return f.http.Serve(l)
}

// stop lets calls finish until the context ends.
func (f *front) stop(ctx context.Context) {
	if f.http.Shutdown(ctx) != nil {
		_ = f.http.Close() // of the listener, which Shutdown has closed
	}
	_ = f.conn.Close() // it fails only the second time
	f.inner.Stop()
}
