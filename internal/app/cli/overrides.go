package cli

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// An overrideLine is one window or one annotation of a resource.
type overrideLine struct {
	Resource   string `json:"resource"`
	Present    bool   `json:"present"`
	Kind       string `json:"kind"`
	From       string `json:"from,omitempty"`
	Until      string `json:"until,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Attribute  string `json:"attribute,omitempty"`
	Expression string `json:"expression,omitempty"`
}

func overridesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "overrides",
		Short:   "List the cordons and annotations that admins have set",
		Long:    "List the cordons and annotations that admins have set, also on resources that are not in the pool at present.",
		Example: "  negotiator overrides",
		Args:    takes(0, 0),
	}
	server, output := addServerFlags(cmd), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return server.use(func(c *client.Client) error {
			lines := []overrideLine{}
			for o, err := range c.ListAllOverrides(cmd.Context(), &pb.ListOverridesRequest{Format: pb.AdFormat_AD_FORMAT_TEXT}) {
				if err == nil {
					lines, err = appendOverride(lines, o)
				}
				if err != nil {
					return err
				}
			}
			return printOverrides(cmd.OutOrStdout(), *output, lines)
		})
	}
	return cmd
}

func appendOverride(lines []overrideLine, o *pb.Override) ([]overrideLine, error) {
	text := func(t *timestamppb.Timestamp) string {
		if t == nil {
			return ""
		}
		return t.AsTime().Format(time.RFC3339Nano)
	}
	for _, w := range o.Windows {
		lines = append(lines, overrideLine{Resource: o.Resource, Present: !o.Absent, Kind: "cordon", From: text(w.From), Until: text(w.Until), Reason: w.Reason})
	}
	attributes, err := wire.DecodeAd(o.Attributes)
	for name, def := range attributes.All() {
		lines = append(lines, overrideLine{Resource: o.Resource, Present: !o.Absent, Kind: "annotation", Attribute: name.String(), Expression: def.String()})
	}
	return lines, err
}

func printOverrides(w io.Writer, output string, lines []overrideLine) error {
	if output == outputJSON {
		return writeJSON(w, lines)
	}
	t := newTable(w, output, "Resource", "Present", "Kind", "From", "Until", "Detail")
	for _, l := range lines {
		detail := l.Reason
		if l.Attribute != "" {
			detail = l.Attribute + " = " + l.Expression
		}
		t.row(l.Resource, strconv.FormatBool(l.Present), l.Kind, cmp.Or(l.From, "-"), cmp.Or(l.Until, "-"), cmp.Or(detail, "-"))
	}
	return t.flush()
}
