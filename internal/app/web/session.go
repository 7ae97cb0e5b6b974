package web

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// A visit is one person's request for a page.
type visit struct {
	site *Site
	api  API
	// ctx has their credentials.
	ctx context.Context
	// status says who they are, and which revision the pool was at when they came.
	status *pb.StatusResponse
	query  url.Values
	now    time.Time
}

// statusTimeout is how long the server may take to say who is calling, before it counts as lost.
const statusTimeout = 4 * time.Second

// begin finds who sent a request, from the token that they signed in with or from whatever else the API accepts.
func (s *Site) begin(r *http.Request, token string) (_ *visit, err error) {
	v := &visit{site: s, api: s.options.API, ctx: r.Context(), query: r.URL.Query(), now: s.now()}
	if s.options.Authenticate != nil {
		if v.ctx, err = s.options.Authenticate(r, token); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(v.ctx, statusTimeout)
	defer cancel()
	if v.status, err = v.api.Status(ctx, &pb.StatusRequest{}); err != nil {
		return nil, err
	}
	return v, nil
}

func (s *Site) needsSignIn(err error) bool {
	return status.Code(err) == codes.Unauthenticated && s.options.Authenticate != nil
}

// signedIn shows the form to sign in, in place of the page, to anyone who is not known.
func (s *Site) signedIn(serve func(http.ResponseWriter, *http.Request, *visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := tokenOf(r)
		v, err := s.begin(r, token)
		switch {
		case err == nil:
			serve(w, r, v)
		case s.needsSignIn(err) && token != "":
			s.sendSignIn(w, r, r.URL.RequestURI(), "Your token is no longer accepted.")
		case s.needsSignIn(err):
			s.sendSignIn(w, r, r.URL.RequestURI(), "")
		default:
			s.stranger().send(w, r, "", pageForError(err))
		}
	}
}

// stranger is the visit of someone who is not known, and may ask nothing.
func (s *Site) stranger() *visit { return &visit{site: s, now: s.now()} }

// mayChange reports whether the API lets the visitor change what an identity owns.
func (v *visit) mayChange(owner string) bool {
	return v.isAdmin() || v.status.Role >= pb.Role_ROLE_ADVERTISER && v.status.Identity == owner
}

func (v *visit) isAdmin() bool { return v.status.Role == pb.Role_ROLE_ADMIN }

type signInPage struct{ Next, Problem string }

func (s *Site) sendSignIn(w http.ResponseWriter, r *http.Request, next, problem string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.stranger().send(w, r, "", &page{title: "Sign in", template: "sign-in", status: http.StatusUnauthorized, data: signInPage{next, problem}})
}

func (s *Site) serveSignIn(w http.ResponseWriter, r *http.Request) {
	token, next := strings.TrimSpace(r.PostFormValue("token")), r.PostFormValue("next")
	if target, err := url.Parse(next); err != nil || !strings.HasPrefix(next, Root) || strings.ContainsAny(target.Path, `.\`) {
		next = Root
	}
	switch _, err := s.begin(r, token); {
	case s.needsSignIn(err):
		s.options.Log.Warn("refused a sign-in", "peer", r.RemoteAddr, "error", err)
		s.sendSignIn(w, r, next, "That token is not known to this server.")
	case err != nil:
		s.stranger().send(w, r, "", pageForError(err))
	default:
		http.SetCookie(w, cookie(r, tokenCookie, base64.RawURLEncoding.EncodeToString([]byte(token))))
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

func serveSignOut(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, cookie(r, tokenCookie, ""))
	http.Redirect(w, r, Root, http.StatusSeeOther)
}

// The server keeps no sessions. The cookie holds the token itself, so it outlasts a restart,
// works on every replica, and stops working when the token does.
const tokenCookie = "symmatch-token"

func tokenOf(r *http.Request) string {
	token, _ := base64.RawURLEncoding.DecodeString(cookieValue(r, tokenCookie)) // what cannot be read is not known either
	return string(token)
}

// cookie returns one that lasts until the browser is closed or, without a value, one that removes it.
func cookie(r *http.Request, name, value string) *http.Cookie {
	c := &http.Cookie{
		Name: cookieName(r, name), Value: value, Path: Root, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"), // a proxy may have ended TLS
	}
	if value == "" {
		c.MaxAge = -1
	}
	return c
}

func cookieValue(r *http.Request, name string) string {
	if c, err := r.Cookie(cookieName(r, name)); err == nil {
		return c.Value
	}
	return ""
}

// cookieName adds the port, as a browser keeps one set of cookies for all the servers of a host.
func cookieName(r *http.Request, name string) string {
	if port := hostOf(r).Port(); port != "" {
		return name + "-" + port
	}
	return name
}

func hostOf(r *http.Request) *url.URL { return &url.URL{Host: r.Host} }
