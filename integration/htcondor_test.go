//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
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

	// A schedd gives each job a GlobalJobId, which is then its name.
	queue := regexp.MustCompile(`(?m)^ProcId *= *(\d+)$`).ReplaceAllString(s.run("condor_q", "-jobads", "job.ads", "-long"),
		"$0\nGlobalJobId = \"ap.example.org#1.$1#1700000000\"")
	s.write("queue.ads", queue)
	contains(t, s.exits(1, "negotiator", "explain", "--requests", "queue.ads", "1.1"), "ap.example.org#1.1#1700000000 matches none", "request_memory = 65536")

	// A slot leaves HTCondor's pool, and the queue is mirrored too. Nothing is granted unasked.
	s.run("sh", "-c", `condor_status -ads slots.ads -constraint 'Machine != "cedar"' -long`+mirror)
	s.run("sh", "-c", mirrorQueue("true"))
	contains(t, s.run("negotiator", "explain", "1.0"), "matches 1 of 2 resources")
	if claims := s.run("negotiator", "claims", "-o", "tsv"); claims != "" {
		t.Errorf("a manual server granted %s", claims)
	}
	contains(t, s.run("negotiator", "negotiate", "-o", "tsv"), "#1.0#1700000000\tslot1@alder\n", "#1.1#1700000000\t-\n")
	contains(t, s.run("negotiator", "withdraw", "--request", "1.1"), "ap.example.org#1.1#1700000000")

	// The mirror follows a queue that empties.
	s.run("sh", "-c", mirrorQueue("false"))
	if left := s.run("negotiator", "query", "--kind", "requests", "-o", "tsv"); left != "" {
		t.Errorf("the queue is empty, and the mirror has %s", left)
	}
}

// mirrorQueue returns the manual's recipe, for the jobs in queue.ads that satisfy a constraint.
func mirrorQueue(constraint string) string {
	return "condor_q -jobads queue.ads -constraint " + constraint + " -long > jobs.ads && negotiator advertise --requests jobs.ads --sync --force"
}

// The importer's own test expects the same values.
func TestHTCondorConfig(t *testing.T) {
	s, data := newShell(t), filepath.Join(root, "internal", "app", "condorconfig", "testdata")
	config := s.write("condor_config", "NETWORK_INTERFACE = 127.0.0.1\nNO_DNS = true\nDEFAULT_DOMAIN_NAME = localhost\n"+read(t, filepath.Join(data, "syntax.config")))
	s.env = append(s.env, "CONDOR_CONFIG="+config)
	for line := range strings.Lines(read(t, filepath.Join(data, "syntax.values"))) {
		name, want, _ := strings.Cut(line, " = ")
		if got := s.run("condor_config_val", "-subsystem", "NEGOTIATOR", name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	fromFile, fromDump := s.run("negotiator", "config", "import", config), s.run("sh", "-c", "condor_config_val -dump | negotiator config import -")
	if fromFile != fromDump {
		t.Errorf("the file gives\n%s\nand its dump\n%s", fromFile, fromDump)
	}
}
