package kube

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

var released = flag.String("released", "", "an earlier negotiator `program`, for BenchmarkPod to measure too")

// The two calls that place one pod, over loopback, among nodes of 4 kB each.
func BenchmarkPod(b *testing.B) {
	for _, count := range []int{100, 1000, 5000} {
		var nodes, names []string
		for i := range count {
			names = append(names, fmt.Sprint("n", i))
			nodes = append(nodes, nodeWith(names[i], i%64, requirements, `Namespace != "ops"`, "padding", strings.Repeat("x", 4000)))
		}
		// No two pods have the same conditions.
		pod := func(i int) string {
			return podWith(fmt.Sprint("p", i), 1, requirements, fmt.Sprintf("Cpus >= 8 && Memory > 0.%d", i), rank, "Cpus")
		}
		items := strings.Join(nodes, ",")
		whole := func(i int) string { return fmt.Sprintf(`{"Pod":%s,"Nodes":{"items":[%s]}}`, pod(i), items) }

		b.Run(fmt.Sprint(count, "/watching"), func(b *testing.B) {
			w := watching(b, nodes...)
			server := httptest.NewServer(w.handler)
			defer server.Close()
			place(b, server.URL, func(i int) string {
				w.bind(pod(i-1), names[i%count])
				return byName(pod(i), names...)
			})
		})
		b.Run(fmt.Sprint(count, "/whole"), func(b *testing.B) {
			server := httptest.NewServer(newWatcher(b).handler)
			defer server.Close()
			place(b, server.URL, whole)
		})
		if *released != "" {
			b.Run(fmt.Sprint(count, "/released"), func(b *testing.B) { place(b, startReleased(b), whole) })
		}
	}
}

func place(b *testing.B, url string, call func(pod int) string) {
	placeOne := func(pod int) {
		body := call(pod)
		for _, verb := range []string{"/filter", "/prioritize"} {
			resp, err := http.Post(url+verb, "application/json", strings.NewReader(body))
			if err != nil {
				b.Fatal(err)
			}
			size, err := io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
			if err != nil || resp.StatusCode != http.StatusOK || size < 100 {
				b.Fatalf("%s: %s, %d bytes, %v", verb, resp.Status, size, err)
			}
		}
	}
	placeOne(1) // builds the index
	for pod := 2; b.Loop(); pod++ {
		placeOne(pod)
	}
}

func startReleased(b *testing.B) (url string) {
	cmd := exec.CommandContext(b.Context(), *released, "extender", "--listen", "127.0.0.1:0")
	cmd.Env = []string{}
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	line, _ := bufio.NewReader(log).ReadString('\n')
	_, address, found := strings.Cut(strings.TrimSpace(line), "http=")
	if !found {
		b.Fatalf("it wrote %q", line)
	}
	return "http://" + address
}
