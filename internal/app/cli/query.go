package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

// A query picks ads and says how to show them.
type query struct {
	kind, output     *string
	now              *clock
	constraint, sort *classad.Expr // nil if not given
	attrs            []string
	limit            int // 0 for no limit
}

func queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query",
		Short: "List the ads that satisfy a constraint, or convert them to another format",
		Long: `List the ads that satisfy a constraint, or convert them to another format.

Without a file, it lists the ads in the server's pool.

A table and tsv show the values of attributes. The other formats are HTCondor's,
and show their definitions.`,
		Example: `  negotiator query --resources pool.ads --constraint 'Cpus >= 8' --attrs Name,Cpus,Memory --sort=-Memory
  negotiator query --resources pool.ads.gz -o json`,
		Args: onlyFlags,
	}
	flags := addPoolFlags(cmd).withRequests()
	flags.onFiles = func() bool { return len(flags.local.ResourceFiles) > 0 || flags.hasRequests() }
	q := query{
		kind:   addChoiceFlag(cmd, "kind", "", "which ads to list", "resources", "requests"),
		output: addOutputFlag(cmd, "long", "new", "xml", "jsonl"),
		now:    flags.now,
	}
	constraint := cmd.Flags().String("constraint", "", "list only the ads in which this `expression` is true")
	sort := cmd.Flags().String("sort", "", "order by this `expression`, least first")
	cmd.Flags().StringSliceVar(&q.attrs, "attrs", nil, "show only these `names`, separated by commas")
	cmd.Flags().IntVar(&q.limit, "limit", 0, "list at most this many ads (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := q.parse(cmd, *constraint, *sort); err != nil {
			return err
		}
		if flags.onFiles() {
			files := map[string][]string{"resources": flags.local.ResourceFiles, "requests": flags.local.RequestFiles}
			if !cmd.Flags().Changed("kind") && len(files["resources"]) == 0 {
				*q.kind = "requests"
			}
			if len(files[*q.kind]) == 0 {
				return usageError(cmd, fmt.Errorf("--kind %s on files needs --%[1]s", *q.kind))
			}
		}
		return flags.use(func(pool backend.Pool) error {
			ads, err := pool.Query(cmd.Context(), q.selection())
			if err != nil {
				return err
			}
			return q.print(cmd, q.arrange(ads))
		})
	}
	return cmd
}

func (q *query) parse(cmd *cobra.Command, constraint, sort string) (err error) {
	if q.limit < 0 {
		return errors.New("--limit cannot be negative")
	}
	for i, name := range q.attrs {
		q.attrs[i] = strings.TrimSpace(name)
		if q.attrs[i] == "" {
			return errors.New("--attrs has an empty name")
		}
	}
	if constraint != "" {
		if q.constraint, err = parseArgument(cmd, "--constraint", constraint); err != nil {
			return err
		}
	}
	if sort != "" {
		q.sort, err = parseArgument(cmd, "--sort", sort)
	}
	return err
}

func (q *query) eval(ad *classad.Ad, e *classad.Expr) classad.Value {
	return scope.Pair{Left: ad, Now: q.now.Time}.Eval(scope.Left, e)
}

// selection asks for the ads that satisfy the constraint, with as much of each as
// is needed to sort and print it.
func (q *query) selection() backend.Query {
	s := backend.Query{Kind: matchmaker.Resource, Constraint: q.constraint, Now: q.now.Time}
	if *q.kind == "requests" {
		s.Kind = matchmaker.Request
	}
	if q.sort != nil {
		return s // sorting needs every ad, and may read any attribute
	}
	s.Limit, s.Attributes = q.limit, q.attrs
	s.OnlyValues = *q.output == outputTable || *q.output == outputTSV
	if s.OnlyValues && len(q.attrs) == 0 {
		s.Attributes = usualColumns
	}
	return s
}

// arrange applies --sort and --limit.
func (q *query) arrange(ads []input.Ad) []input.Ad {
	if q.sort != nil {
		keys := make(map[*classad.Ad]classad.Value, len(ads))
		for _, ad := range ads {
			keys[ad.Ad] = q.eval(ad.Ad, q.sort)
		}
		slices.SortStableFunc(ads, func(a, b input.Ad) int { return compareKeys(keys[a.Ad], keys[b.Ad]) })
	}
	if q.limit > 0 {
		ads = ads[:min(q.limit, len(ads))]
	}
	return ads
}

// compareKeys orders values as "<" does. Numbers come first, then strings, then
// times, then what has no order.
func compareKeys(a, b classad.Value) int {
	group := func(v classad.Value) classad.Kind {
		if !classad.OpEqual.Apply(v, v).IsTrue() {
			return classad.KindList
		}
		return max(v.Kind(), classad.KindReal)
	}
	switch {
	case classad.OpLess.Apply(a, b).IsTrue():
		return -1
	case classad.OpLess.Apply(b, a).IsTrue():
		return 1
	default:
		return int(group(a)) - int(group(b))
	}
}

func (q *query) print(cmd *cobra.Command, ads []input.Ad) error {
	for _, name := range q.attrs {
		if len(ads) > 0 && !anyHas(ads, name) {
			warn(cmd, "warning: no ad listed has an attribute %q", name)
		}
	}
	w := cmd.OutOrStdout()
	if *q.output == outputTable || *q.output == outputTSV {
		return q.printValues(w, ads)
	}
	format, err := adfile.ParseFormat(*q.output)
	if err != nil {
		return err
	}
	out := adfile.NewWriter(w, format)
	for _, ad := range ads {
		shown := q.project(ad.Ad)
		if shown.Len() == 0 && ad.Ad.Len() > 0 && format == adfile.Long {
			shown = classad.New(classad.Attr(q.attrs[0], classad.Undefined())) // or the ad would vanish
		}
		if err := out.Write(shown); err != nil {
			return fmt.Errorf("%s: %w", terminal.Printable(ad.Name), err)
		}
	}
	return out.Close()
}

func anyHas(ads []input.Ad, attribute string) bool {
	return slices.ContainsFunc(ads, func(ad input.Ad) bool { return ad.Ad.Get(attribute) != nil })
}

// project keeps the attributes of --attrs, as the ad spells them.
func (q *query) project(ad *classad.Ad) *classad.Ad {
	if len(q.attrs) == 0 {
		return ad
	}
	wanted := make([]classad.Name, len(q.attrs))
	for i, name := range q.attrs {
		wanted[i] = classad.NewName(name)
	}
	var kept []classad.Attribute
	for name, def := range ad.All() {
		if slices.ContainsFunc(wanted, name.Is) {
			kept = append(kept, classad.Attribute{Name: name, Expr: def})
		}
	}
	return classad.New(kept...)
}

// usualColumns are those that a table shows after the name, if some ad has them.
var usualColumns = []string{
	"OpSys", "Arch", "State", "Cpus", "Memory", "Disk", "GPUs",
	"Owner", "JobStatus", "RequestCpus", "RequestMemory", "RequestGPUs",
}

func (q *query) printValues(w io.Writer, ads []input.Ad) error {
	var header []string
	columns, named := q.attrs, len(q.attrs) == 0
	if named {
		header = []string{"Name"}
	}
	if named && *q.output == outputTable {
		columns = slices.DeleteFunc(slices.Clone(usualColumns), func(column string) bool { return !anyHas(ads, column) })
	}
	t := newTable(w, *q.output, append(header, columns...)...)
	for _, ad := range ads {
		var cells []string
		if named {
			cells = append(cells, ad.Name)
		}
		for _, column := range columns {
			if def := ad.Ad.Get(column); def == nil && named {
				cells = append(cells, "-")
			} else {
				cells = append(cells, cell(q.eval(ad.Ad, def)))
			}
		}
		t.row(cells...)
	}
	return t.flush()
}
