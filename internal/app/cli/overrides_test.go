package cli_test

import (
	"regexp"
	"testing"
)

func TestCordonAndAnnotate(t *testing.T) {
	servedFiles(t)
	const window = " --from 2100-01-01T00:00:00Z --until 2100-01-02T00:00:00Z"
	for _, step := range [][2]string{
		{"advertise --resources pool --requests jobs", "(?s).*\n0"},
		{"cordon --constraint Cpus>0 --reason firmware" + window, "cordoned 2 resources\n0"},
		{"negotiate -o tsv", "a\t-\nb\t-\nc\t-\n0"},
		{"explain a", `(?s).*big is cordoned from 2100-01-01T00:00:00Z until\s2100-01-02T00:00:00Z \("firmware"\).*`},
		{"cordon small --undo --from 2100-01-01T00:00:00Z", ".*no window with those times\n2"},
		{"cordon small --undo" + window, "uncordoned resource small\n0"},
		{"annotate --resource small Cpus=100", "annotated resource small\n0"},
		{"advertise --resources less", ".*\n0"},
		{"query -o tsv --attrs Name,Cpus --constraint Cpus>99", ".*small\t100\n0"},
		{"overrides -o tsv", "big\ttrue\tcordon\t2100-01-01T00:00:00Z\t2100-01-02T00:00:00Z\tfirmware\nsmall\ttrue\tannotation\t-\t-\tCpus = 100\n0"},
		{"annotate --resource small --unset cpus", "annotated resource small\n0"},
		{"query -o tsv --attrs Name,Cpus --constraint Cpus<2", ".*small\t1\n0"},
		{"withdraw --resource big", ".*\n0"},
		{"overrides -o json", `\[\]\n0`},
		{"cordon small --until 2001-01-01T00:00:00Z", ".*has passed\n2"},
		{"cordon small --from 3600", ".*a time in 1970.*\n2"},
		{"cordon small --from 2100-01-02T00:00:00Z --until 2100-01-01T00:00:00Z", ".*must end after it starts\n2"},
		{"cordon big", `.*"big".*\n2`},
		{"annotate --resource small Cpus", "(?s).*is not ATTR=EXPR.*\n2"},
		{`annotate --resource small Name="x"`, ".*may not set Name\n2"},
		{"annotate --resource small Rack=r7", "(?s).*for a string, write.*\n0"},
	} {
		if got := transcript(t.Context(), step[0]); !regexp.MustCompile("^" + step[1] + "$").MatchString(got) {
			t.Errorf("%s prints\n%s\nwant\n%s", step[0], got, step[1])
		}
	}
}
