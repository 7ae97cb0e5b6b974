package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func TestTabulateSaysWhereAnExpressionIsWrong(t *testing.T) {
	s := st.Start(t, st.Config(t))
	_, err := s.Tabulate(t.Context(), &pb.TabulateRequest{Kind: pb.Kind_KIND_RESOURCE, Columns: []string{"Cpus", "Cpus > > 1"}})
	for _, detail := range status.Convert(err).Details() {
		if at, ok := detail.(*pb.SyntaxError); ok && at.Field == "columns[1]" && at.Line == 1 && at.Column == 8 {
			return
		}
	}
	t.Errorf("%v has the details %v", err, status.Convert(err).Details())
}

func TestATableLargerThanAMessageComesInPages(t *testing.T) {
	s := st.Start(t, st.Config(t))
	var names []string
	for i := range 50 {
		name := fmt.Sprintf("r%02d", i)
		names = append(names, name)
		st.Must(s.Advertise(t.Context(), st.Ads(pb.Kind_KIND_RESOURCE, st.Plain(name, fmt.Sprintf("N = %d; Note = %q", i, strings.Repeat("x", 100_000))))))(t)
	}
	page := st.Must(s.Tabulate(t.Context(), &pb.TabulateRequest{Kind: pb.Kind_KIND_RESOURCE, Columns: []string{"Note"}}))(t)
	if page.Total != 50 || len(page.Rows) == 0 || proto.Size(page) > 2*wire.PageBytes {
		t.Errorf("the page has %d of %d rows, in %d bytes", len(page.Rows), page.Total, proto.Size(page))
	}
	t.Setenv("SYMMATCH_SERVER", s.Addr())
	for _, args := range []string{"--attrs Name,Note -o tsv", "--attrs Name,Note --sort N -o tsv", "--group-by Name,Note -o tsv", "-o long", "--sort N -o long"} {
		var out strings.Builder
		cli.Run(t.Context(), strings.Fields("query "+args), nil, &out, &out)
		got := strings.Join(regexp.MustCompile(`r\d\d`).FindAllString(out.String(), -1), " ")
		if got != strings.Join(names, " ") {
			t.Errorf("query %s lists %s", args, got)
		}
	}
}
