package chart_test

import (
	"strings"
	"testing"

	"github.com/symmatch/symmatch/internal/app/chart"
)

func TestLines(t *testing.T) {
	for _, c := range []struct {
		points []chart.Point
		want   []string
	}{
		{[]chart.Point{{0, 0}, {10, 100.00000000001}}, []string{`points="70.0,225.0 880.0,10.0"`, ">100</text>", ">20</text>"}},
		{[]chart.Point{{0.25, 0}}, []string{`points="880.0,225.0"`, ">0.05</text>"}},
		{nil, []string{">1.0</text>"}},
	} {
		got, err := chart.Lines{Series: []chart.Series{{Name: "a<b", Points: c.points}}}.HTML()
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range append(c.want, "a&lt;b") {
			if !strings.Contains(string(got), want) {
				t.Errorf("no %s in %s", want, got)
			}
		}
	}
}
