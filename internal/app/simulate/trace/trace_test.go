package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/symmatch/symmatch/internal/app/simulate/trace"
)

const swf = `; MaxNodes: 4
; MaxProcs: 8
; UnixStartTime: 1000
1 20 -1 100  2 -1 -1  4 60 -1 1  7 1 -1 -1 -1 -1 -1
2 10 -1 30.0 3 -1 -1 -1 -1 -1 1 -1 1 -1 -1 -1 -1 -1
3 10 -1 0    1 -1 -1  1 60 -1 1  7 1 -1 -1 -1 -1 -1
4 10 -1 5   -1 -1 -1  0 60 -1 1  7 1 -1 -1 -1 -1 -1
5 10 -1 5    1 -1 -1  9 60 -1 1  7 1 -1 -1 -1 -1 -1
6 10 -1 5
7 10 -1 x    1 -1 -1  1 60 -1 1  7 1 -1 -1 -1 -1 -1
`

// describe gives a line for each job and each skip.
func describe(t *testing.T, text string, options trace.Options) []string {
	t.Helper()
	log, err := trace.Read(strings.NewReader(text), "log", options)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, j := range log.Jobs {
		lines = append(lines, fmt.Sprint(j.Name, " ", j.Submit.Unix(), j.Run, j.Ad.Value("Runtime"), j.Ad.Value("RequestCpus"), j.Ad.Value("Owner")))
	}
	for _, s := range log.Skipped {
		lines = append(lines, fmt.Sprintf("%d %s: %s", s.Line, s.Job, s.Reason))
	}
	return lines
}

func TestSWF(t *testing.T) {
	want := []string{
		`2 1010 30s 30 3 "anonymous"`,
		`1 1020 1m0s 60 4 "user7"`,
		"6 3: it has no run time",
		"7 4: it has no processors",
		"8 5: it needs 9 processors, and the machine has 8",
		"9 : it has 4 of the 18 fields of an SWF record",
		`10 : field 4 is "x", which is no number below 1e15`,
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swf)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": swf, "CRLF": strings.ReplaceAll(swf, "\n", "\r\n"), "BOM": "\ufeff" + swf, "UTF-16": utf16,
		"tabs": strings.ReplaceAll(swf, " ", "\t"), "lower case": strings.ToLower(swf), "no last newline": strings.TrimSpace(swf),
	} {
		if got := describe(t, text, trace.Options{}); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
	if got := describe(t, swf, trace.Options{OtherPool: true}); got[1] != `5 1010 5s 60 9 "user7"` {
		t.Errorf("on another pool, the header must not limit a job: %q", got)
	}
}

func TestJobAds(t *testing.T) {
	const history = `[ClusterId = 1; ProcId = 1; QDate = 50; JobStatus = 4; RemoteWallClockTime = 900.0; JobCurrentStartDate = 1000; CompletionDate = 1060]
[ClusterId = 1; ProcId = 0; QDate = 50; RemoteWallClockTime = 30.0; Runtime = 20]
[ClusterId = 2; ProcId = 0; QDate = 60; RemoteWallClockTime = 0.0; CompletionDate = 0]
[RemoteWallClockTime = 5]`
	want := []string{
		"1.0 50 30s 20 undefined undefined",
		"1.1 50 1m0s 60 undefined undefined",
		"3 2.0: it has no run time, such as RemoteWallClockTime",
		"4 #4: it has no submit time in QDate",
	}
	if got := describe(t, history, trace.Options{}); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestUnusableLogs(t *testing.T) {
	_, headless, _ := strings.Cut(swf, "1000\n")
	for text, want := range map[string]string{
		"":                                  "log has no jobs",
		"; MaxProcs: 8\n":                   "log has no jobs",
		"; MaxProcs: 8\n1,2,3\n":            "log:2: it has 1 of the 18 fields",
		strings.ReplaceAll(swf, "\n", "\r"): "log:1: a carriage return inside a line",
		headless:                            "no MaxProcs or MaxNodes",
		swf + strings.Repeat("1", 70_000):   "log:11: the line is longer",
	} {
		if _, err := trace.Read(strings.NewReader(text), "log", trace.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSWF(f *testing.F) {
	f.Add(swf)
	f.Add("MaxProcs: 1\n1 1e11 -1 1e15 1 -1 -1 1 1e9 -1 1 7 1 -1 -1 -1 -1 NaN ; note\n")
	f.Fuzz(func(t *testing.T, text string) {
		log, err := trace.Read(strings.NewReader(";"+text), "log", trace.Options{})
		if err != nil {
			return
		}
		records := 0
		for line := range strings.Lines(";" + text) {
			if data, _, _ := strings.Cut(line, ";"); strings.TrimSpace(data) != "" {
				records++
			}
		}
		if got := len(log.Jobs) + len(log.Skipped); got != records {
			t.Errorf("%d lines give %d jobs and skips", records, got)
		}
		processors, _ := log.Machine.Value("Cpus").AsInt()
		previous := log.Start()
		for _, j := range log.Jobs {
			cpus, _ := j.Ad.Value("RequestCpus").AsInt()
			estimate, _ := j.Ad.Value("Runtime").AsInt()
			if j.Submit.Before(previous) || j.Run <= 0 || int64(j.Run/time.Second) > estimate || cpus < 1 || cpus > processors {
				t.Errorf("unsound job %+v", j)
			}
			previous = j.Submit
		}
	})
}
