package server_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestOpenAPIDescribesEveryCall(t *testing.T) {
	cfg := st.Config(t)
	cfg.HTTP = "127.0.0.1:0"
	resp, err := http.Get("http://" + st.Start(t, cfg).HTTPAddr() + "/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var description struct {
		Info        struct{ Title string }
		Paths       map[string]struct{ Post struct{ OperationID string } }
		Definitions map[string]struct{ Properties map[string]json.RawMessage }
	}
	if err := json.NewDecoder(resp.Body).Decode(&description); err != nil || description.Info.Title != "Symmatch" {
		t.Fatalf("%s, the title %q, %v", resp.Status, description.Info.Title, err)
	}
	var operations []string
	for _, path := range description.Paths {
		operations = append(operations, path.Post.OperationID)
	}
	for name, method := range st.Methods() {
		if !slices.Contains(operations, string(method.Parent().Name())+"_"+name) {
			t.Errorf("%s is missing; run make generate-api", method.Name())
		}
		// The fields must be named as the server prints them.
		output := method.Output()
		for j := range output.Fields().Len() {
			if field := output.Fields().Get(j).Name(); description.Definitions[string(output.FullName())].Properties[string(field)] == nil {
				t.Errorf("%s.%s is missing; run make generate-api", output.Name(), field)
			}
		}
	}
}
