package web

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
)

// contentTypes are given here, as the system's own table may have others, which a browser would refuse.
var contentTypes = map[string]string{
	"page.css": "text/css; charset=utf-8",
	"page.js":  "text/javascript; charset=utf-8",
	"icon.svg": "image/svg+xml",
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[name])
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", `"`+fingerprint(content)+`"`)
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func fingerprint(content []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(content)) }
