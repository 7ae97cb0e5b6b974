//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

// HTCondor's tools are given files, and so call no daemon.
func TestHTCondor(t *testing.T) {
	s := newShell(t)
	config := s.write("condor_config", "CONDOR_HOST = 127.0.0.1\nNETWORK_INTERFACE = 127.0.0.1\nNO_DNS = true\nDEFAULT_DOMAIN_NAME = localhost\nLOCAL_DIR = "+s.dir+"\n")
	s.env = append(s.env, "CONDOR_CONFIG="+config)
	check(t, os.CopyFS(s.dir, os.DirFS(example("htcondor"))))
	s.run("condor_submit", "-dry-run:full", "job.ads", "job.sub")
	s.serve("matchmaker", "--manual")

	const mirror = " | negotiator advertise --resources - --sync"
	s.run("sh", "-c", "condor_status -ads slots.ads -long"+mirror)
	const matches = "1.0\t2\tslot1@cedar\n1.1\t0\t-\n"
	contains(t, s.run("negotiator", "match", "--requests", "job.ads", "-o", "tsv"), matches)
	contains(t, s.run("negotiator", "match", "--resources", "slots.ads", "--requests", "job.ads", "-o", "tsv"), matches)

	var explained []struct {
		Matches     int
		Causes      []struct{ Attributes []string }
		Suggestions []struct{ Set map[string]string }
	}
	out := s.exits(1, "sh", "-c", "condor_q -jobads job.ads -long | negotiator explain --requests - 1.1 -o json")
	check(t, json.Unmarshal([]byte(out), &explained))
	if len(explained) != 1 || explained[0].Matches != 0 {
		t.Fatalf("want one request without a match, got %s", out)
	}
	contains(t, fmt.Sprint(explained[0].Causes), "RequestMemory")
	contains(t, fmt.Sprint(explained[0].Suggestions), "RequestMemory:65536")
	t.Log(s.exits(1, "negotiator", "explain", "--requests", "job.ads", "1.1"))

	// A slot leaves HTCondor's pool, and the queue is mirrored too. Nothing is granted unasked.
	s.run("sh", "-c", `condor_status -ads slots.ads -constraint 'Machine != "cedar"' -long`+mirror)
	s.run("sh", "-c", "condor_q -jobads job.ads -long | negotiator advertise --requests - --sync")
	contains(t, s.run("negotiator", "explain", "1.0"), "matches 1 of 2 resources")
	if claims := s.run("negotiator", "claims", "-o", "tsv"); claims != "" {
		t.Errorf("a manual server granted %s", claims)
	}
	contains(t, s.run("negotiator", "negotiate", "-o", "tsv"), "1.0\tslot1@alder\n1.1\t-\n")
}
