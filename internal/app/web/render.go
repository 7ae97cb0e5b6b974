package web

import (
	"bytes"
	"cmp"
	"context"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// A page is what a view has found, before it is rendered.
type page struct {
	title, template string
	// status is that of HTTP, by default 200.
	status int
	data   any
}

// A rendering is the main part of a page. It has nothing of who is signed in, so visitors can share it.
type rendering struct {
	title   string
	status  int
	content template.HTML
	// version is a fingerprint of the content.
	version string
}

// maxContentBytes keeps a page, with its frame, style sheet and script, under 500 kB. Views
// shorten their lists and texts to stay far below it, so only a contrived pool meets it.
const maxContentBytes = 450_000

// viewTimeout bounds all the calls of one view together.
const viewTimeout = time.Minute

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFunctions).ParseFS(files, "templates/*.html"))
})

// render turns a page into HTML.
func (s *Site) render(p *page) rendering {
	var out bytes.Buffer
	err := templates().ExecuteTemplate(&out, p.template, p.data)
	switch {
	case err != nil && p.template != "failure":
		s.options.Log.Error("cannot render a page", "template", p.template, "error", err)
		return s.render(failurePage(http.StatusInternalServerError, "The page cannot be drawn. The server's log has more."))
	case out.Len() > maxContentBytes:
		return s.render(failurePage(http.StatusUnprocessableEntity, "This page would have more than 500 kB. Ask for less, or use the negotiator command."))
	}
	return rendering{p.title, cmp.Or(p.status, http.StatusOK), template.HTML(out.String()), fingerprint(out.Bytes())}
}

// ask returns the page of a view, or one that says why there is none.
func (v *visit) ask(show func(*visit) (*page, error)) *page {
	ctx, cancel := context.WithTimeout(v.ctx, viewTimeout)
	defer cancel()
	bounded := *v
	bounded.ctx, bounded.now = ctx, v.site.now()
	p, err := show(&bounded)
	if err != nil {
		return pageForError(err)
	}
	return p
}

func (s *Site) serveView(w http.ResponseWriter, r *http.Request, v *visit) {
	path := strings.TrimPrefix(r.URL.Path, Root)
	v.sendFrame(w, r, frame{Section: views[path].section, Live: true}, s.shared.forVisit(v, path))
}

// send answers with a page that does not update.
func (v *visit) send(w http.ResponseWriter, r *http.Request, section string, p *page) {
	v.sendFrame(w, r, frame{Section: section}, v.site.render(p))
}

// A frame is what is around every page.
type frame struct {
	Title, Section, Version, Source, Notice string
	Content                                 template.HTML
	// Status is nil if the visitor is not known.
	Status    *pb.StatusResponse
	StoppedAt time.Time
	// Live is true if the page is to update, and HasToken if the visitor can sign out.
	Live, HasToken bool
}

// A section is one link of the navigation. Its icon is a path in a square of 16.
type section struct{ Path, Name, Icon string }

// Sections returns the links of the navigation.
func (frame) Sections() []section {
	return []section{
		{"", "Overview", "M1.5 8.5h3l2-5.5 3 10 2-4.5h3"},
		{"resources", "Resources", "M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h1M4.5 11.25h1"},
		{"map", "Map", "M2 2h5v5H2zM9 2h5v5H9zM2 9h5v5H2zM9 9h5v5H9z"},
		{"requests", "Requests", "M2 3.5h12M2 8h12M2 12.5h7"},
		{"intents", "Intents", "M6 1.5h4v4H6zM1.5 10.5h4v4h-4zM10.5 10.5h4v4h-4zM8 5.5V8M3.5 10.5V8h9v2.5"},
		{"accounts", "Accounts", "M8 2a2.75 2.75 0 1 0 0 5.5A2.75 2.75 0 0 0 8 2zM2.5 14c.5-3 2.5-4.25 5.5-4.25s5 1.25 5.5 4.25"},
		{"history", "History", "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM8 4.5V8l2.5 1.5"},
		{"playground", "Playground", "M5 4 1.5 8 5 12M11 4l3.5 4-3.5 4M9.25 3l-2.5 10"},
	}
}

func (v *visit) sendFrame(w http.ResponseWriter, r *http.Request, f frame, main rendering) {
	f.Title, f.Content, f.Version = main.title, main.content, main.version
	f.Status, f.HasToken, f.Notice = v.status, tokenOf(r) != "", takeNotice(w, r)
	f.Source, f.StoppedAt = v.site.options.Source, v.site.options.StoppedAt
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(main.status)
	if err := templates().ExecuteTemplate(w, "frame", f); err != nil {
		v.site.options.Log.Debug("cannot send a page", "error", err)
	}
}

type failure struct{ Heading, Message string }

var failureHeadings = map[int]string{
	http.StatusForbidden:          "Not allowed",
	http.StatusNotFound:           "Not found",
	http.StatusServiceUnavailable: "The server is unavailable",
	http.StatusGatewayTimeout:     "The server did not answer in time",
}

func failurePage(code int, message string) *page {
	heading := cmp.Or(failureHeadings[code], "That did not work")
	return &page{title: heading, template: "failure", status: code, data: failure{heading, message}}
}

// pageForError words an error of the API.
func pageForError(err error) *page {
	s := status.Convert(err)
	return failurePage(runtime.HTTPStatusFromCode(s.Code()), s.Message())
}
