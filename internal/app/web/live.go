package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// beat is how often a stream checks the visitor and the pool's revision, and tells the page that it is alive.
	beat = time.Second
	// maxStreams is how many pages may be open on one server.
	maxStreams = 500
	// writeTimeout ends the stream of a browser that has stopped reading.
	writeTimeout = 30 * time.Second
)

// An update is the data of one event. static/page.js reads it.
type update struct {
	// State is "live", "lost" or "signed out".
	State string `json:"state"`
	// Behind is how many seconds old the page is, if the pool has changed since.
	Behind int `json:"behind,omitempty"`
	// Content and Version are set if the page differs from the version that the browser has.
	Content string `json:"content,omitempty"`
	Version string `json:"version,omitempty"`
}

// serveStream sends server-sent events for the page whose address is the parameter "page".
func (s *Site) serveStream(w http.ResponseWriter, r *http.Request) {
	address, err := url.Parse(r.FormValue("page"))
	if err != nil {
		address = &url.URL{}
	}
	path, isOurs := strings.CutPrefix(address.Path, Root)
	if _, isView := views[path]; !isOurs || !isView {
		http.Error(w, "The parameter page is not the address of a view.", http.StatusBadRequest)
		return
	}
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		http.Error(w, fmt.Sprintf("%d pages are open on this server, and no more may update.", maxStreams), http.StatusTooManyRequests)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	beats := time.NewTicker(beat)
	defer beats.Stop()
	for version, mayWait := r.FormValue("version"), true; ; {
		// The visitor is checked each time, as a reload may have taken away their token or changed their role.
		v, err := s.begin(r, tokenOf(r))
		if s.needsSignIn(err) {
			_ = sendEvent(w, update{State: "signed out"}) // the stream ends either way
			return
		} else if err != nil {
			_ = sendEvent(w, update{State: "lost"}) // the stream ends either way
			return
		}
		v.query = address.Query()
		latest, refreshed := s.shared.forStream(v, path)
		u := update{State: "live"}
		if latest != nil && !latest.includes(v) {
			u.Behind = int(time.Since(latest.at).Seconds())
		}
		if latest != nil && latest.version != version {
			version = latest.version
			u.Content, u.Version = string(latest.content), version
		}
		if sendEvent(w, u) != nil {
			return
		}
		if !mayWait {
			refreshed = nil // a refresh that keeps failing is tried once a beat
		}
		select {
		case <-refreshed:
			mayWait = false
		case <-beats.C:
			mayWait = true
		case <-s.stopped:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func sendEvent(w http.ResponseWriter, u update) error {
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data) // it writes one line
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(u); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "data: %s\n", data.String()); err != nil {
		return err
	}
	return control.Flush()
}
