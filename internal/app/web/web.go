// Package web serves the web page of a pool, under /ui/. It knows the pool only through the public API.
//
// Each view is a method of [visit] that asks the API and returns the data for the template of the same
// name. The server renders it, so a view works without the script. The script opens a stream, in live.go,
// on which the view is sent again when it has changed. Open pages share that work, as shared.go describes.
package web

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// Root is the path of the overview, and starts that of all else.
const Root = "/ui/"

//go:embed static templates
var files embed.FS

// An API is the clients of both services.
type API struct {
	pb.MatchmakerServiceClient
	pb.OperatorServiceClient
}

// APIOver returns the clients of a connection.
func APIOver(conn grpc.ClientConnInterface) API {
	return API{pb.NewMatchmakerServiceClient(conn), pb.NewOperatorServiceClient(conn)}
}

// Options say where a site gets its answers.
type Options struct {
	API API
	// Authenticate returns the context for the calls of a request's sender. The token is the one
	// that they signed in with, or "". If it is nil, everyone has the credentials of the API's clients.
	Authenticate func(r *http.Request, token string) (context.Context, error)
	// AcceptsHost reports whether to answer under a host's name. Without authentication that must be only
	// loopback, or another site could point a name of its own at this machine, and read the pool.
	AcceptsHost func(host string) bool
	// Source says in a word or two where the pool is from, unless it is a server's.
	Source string
	// StoppedAt, unless zero, is the time at which the pool's clock stands.
	StoppedAt time.Time
	Log       *slog.Logger
}

// A Site answers the requests for paths under [Root].
type Site struct {
	options Options
	routes  *http.ServeMux
	origins http.CrossOriginProtection
	shared  sharedViews
	trend   trend
	streams atomic.Int32
	// stopped is closed when Run returns.
	stopped chan struct{}
}

// A view is what one path shows.
type view struct {
	show func(*visit) (*page, error)
	// section is the path of the navigation's link that leads to it.
	section string
	// personal is true if it depends on who looks, as it has actions.
	personal bool
}

// views are the paths that update live.
var views = map[string]view{
	"":           {show: (*visit).overview},
	"resources":  {show: (*visit).resources, section: "resources"},
	"resource":   {show: (*visit).resource, section: "resources", personal: true},
	"map":        {show: (*visit).poolMap, section: "map"},
	"requests":   {show: (*visit).requests, section: "requests"},
	"request":    {show: (*visit).request, section: "requests", personal: true},
	"intents":    {show: (*visit).intents, section: "intents"},
	"intent":     {show: (*visit).intent, section: "intents"},
	"accounts":   {show: (*visit).accounts, section: "accounts"},
	"history":    {show: (*visit).history, section: "history"},
	"playground": {show: (*visit).playground, section: "playground"},
}

// New returns a site. Call [Site.Run] beside serving it.
func New(o Options) *Site {
	s := &Site{options: o, routes: http.NewServeMux(), shared: newSharedViews(), stopped: make(chan struct{})}
	for path := range views {
		pattern := "GET " + Root + path
		if path == "" {
			pattern += "{$}"
		}
		s.routes.Handle(pattern, s.signedIn(s.serveView))
	}
	for path, a := range actions {
		s.routes.Handle("GET "+Root+path, s.signedIn(a.serveConfirmation))
		s.routes.Handle("POST "+Root+path, s.signedIn(a.servePost))
	}
	s.routes.Handle("POST "+Root+"request", s.signedIn(serveRequestEdit))
	s.routes.Handle("POST "+Root+"playground", s.signedIn(servePlaygroundEdit))
	s.routes.HandleFunc("GET "+Root+"live", s.serveStream)
	s.routes.HandleFunc("POST "+Root+"sign-in", s.serveSignIn)
	s.routes.HandleFunc("POST "+Root+"sign-out", serveSignOut)
	s.routes.Handle("GET "+Root+"sign-in", http.RedirectHandler(Root, http.StatusSeeOther))
	s.routes.HandleFunc("GET "+Root+"static/{file}", serveStatic)
	s.routes.Handle("GET "+Root, s.signedIn(func(w http.ResponseWriter, r *http.Request, v *visit) {
		v.send(w, r, "", failurePage(http.StatusNotFound, "There is no page at this address."))
	}))
	return s
}

// Run samples the pool's use, with the credentials in the context. When that ends, so do all streams.
func (s *Site) Run(ctx context.Context) {
	defer close(s.stopped)
	if s.options.StoppedAt.IsZero() {
		s.trend.sample(ctx, s.options.API)
	}
	<-ctx.Done()
}

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// maxFormBytes leaves room for two ads of the most that an editor shows, after encoding.
const maxFormBytes = 1 << 20

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if !s.options.AcceptsHost(hostOf(r).Hostname()) {
		s.refuse(w, r, "Without authentication, this page answers only to localhost or a loopback address.")
		return
	}
	if s.origins.Check(r) != nil {
		s.refuse(w, r, "Another site sent this form. Nothing was changed.")
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The address or the form cannot be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	for _, values := range r.URL.Query() {
		if !utf8.ValidString(values[0]) {
			http.Error(w, "The address has a parameter that is not UTF-8.", http.StatusBadRequest)
			return
		}
	}
	s.routes.ServeHTTP(w, r)
}

func (s *Site) refuse(w http.ResponseWriter, r *http.Request, why string) {
	s.options.Log.Warn("refused an HTTP request", "path", r.URL.Path, "peer", r.RemoteAddr, "error", why)
	http.Error(w, why, http.StatusForbidden)
}

// now returns the time by the pool's clock.
func (s *Site) now() time.Time {
	if s.options.StoppedAt.IsZero() {
		return time.Now()
	}
	return s.options.StoppedAt
}
