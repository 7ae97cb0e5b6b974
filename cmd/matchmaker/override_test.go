package main

import (
	"testing"

	st "github.com/symmatch/symmatch/internal/app/servertest"
)

func TestOnlyAnAdminOpensWhatAnAdminClosed(t *testing.T) {
	const withdrawal = `{"ids": [{"kind": "KIND_RESOURCE", "name": "node"}]}`
	onBothTransports(t, func(t *testing.T, s *site, connect func(proof) caller) {
		ad := advertising(st.Resource, "node", "")
		for i, c := range []struct {
			who, method, request, want string
			cordoned                   bool
		}{
			{"bob", "Advertise", ad, "OK", false},
			{"bob", "Cordon", `{"resource": "node", "window": {"from": "2100-01-01T00:00:00Z"}}`, "WRONG_ROLE", false},
			{"admin", "Cordon", `{"resource": "node"}`, "OK", true},
			{"bob", "Cordon", `{"resource": "node", "undo": true}`, "NOT_OWNER", true},
			{"bob", "Withdraw", withdrawal, "OK", false},
			{"bob", "Advertise", ad, "OK", true},
			{"admin", "Withdraw", withdrawal, "OK", false},
			{"bob", "Advertise", ad, "OK", false},
			{"admin", "Cordon", `{"resource": "node", "window": {"from": "2100-01-01T00:00:00Z"}}`, "OK", false},
			{"bob", "Cordon", `{"resource": "node"}`, "OK", true},
			{"bob", "Cordon", `{"resource": "node", "undo": true}`, "OK", false},
			{"bob", "Cordon", `{"resource": "node", "undo": true}`, "NOT_OWNER", false},
			{"bob", "Cordon", `{"resource": "node"}`, "OK", true},
			{"admin", "Cordon", `{"resource": "node", "undo": true}`, "OK", false},
		} {
			got := connect(proof{token: tokenOf(c.who)})(c.method, c.request)
			entries := s.as("admin").Entries(st.Resource)
			if cordoned := len(entries) > 0 && entries[0].Cordoned; got != c.want || cordoned != c.cordoned {
				t.Fatalf("step %d, %s calls %s: got %s and cordoned %v, want %s and %v", i, c.who, c.method, got, cordoned, c.want, c.cordoned)
			}
		}
	})
}
