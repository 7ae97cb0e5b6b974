package httpapi

import (
	_ "embed"
	"io"
	"net/http"
)

// openAPI is made by "make generate-api".
//
//go:embed symmatch.swagger.json
var openAPI string

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, openAPI) // it fails only if the caller is gone
}
