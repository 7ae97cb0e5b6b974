package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/matchmaker"
)

// A query picks ads and says how to show them.
type query struct {
	backend.Query
	output *string
	count  bool
	// attrs, groupBy and sums are the expressions as they were typed.
	attrs, groupBy, sums []string
}

func queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query",
		Short: "List, count, group and sum the ads that satisfy a constraint, or convert them to another format",
		Long: `List, count, group and sum the ads that satisfy a constraint, or convert them to another format.

Without a file, it asks about the ads in the server's pool.

A table and tsv show the values of attributes. The other formats are HTCondor's,
and show their definitions.

Where an ad lacks these names, expressions get them from the pool:
  any ad      ClaimCount
  a resource  Cordoned, Cordon, and Capacity.R, InUse.R and Free.R, as in Free.GPUs
  a request   Submitter, Waiting, WaitReason and WaitDetail

Given files of both resources and requests, these names, --remaining and --reasons
speak of the pool after a negotiation.`,
		Example: `  negotiator query --resources pool.ads --constraint 'Cpus >= 8' --attrs Name,Cpus,Memory/1024 --sort=OpSys,-Memory
  negotiator query --group-by Rack --sum Capacity.GPUs,Free.GPUs --sort=-Free.GPUs
  negotiator query --reasons --constraint 'Submitter == "ada"'
  negotiator query --resources pool.ads.gz -o json`,
		Args: onlyFlags,
	}
	flags := addPoolFlags(cmd).withRequests().withConfig().withAccounts()
	flags.onFiles = func() bool { return len(flags.local.ResourceFiles) > 0 || flags.hasRequests() }
	kind := addChoiceFlag(cmd, "kind", "", "which ads to list", "resources", "requests")
	q := query{output: addOutputFlag(cmd, "long", "new", "xml", "jsonl")}
	constraint := cmd.Flags().String("constraint", "", "list only the ads in which this `expression` is true")
	attrs := cmd.Flags().StringArray("attrs", nil, "show only these `names` or expressions, separated by commas")
	sort := cmd.Flags().StringArray("sort", nil, "order by this `expression`, or several with commas: least first, or greatest first after a minus sign")
	groupBy := cmd.Flags().StringArray("group-by", nil, "count the ads that agree on these `expressions`")
	sums := cmd.Flags().StringArray("sum", nil, "add up these `expressions`, in each group or over all the ads")
	cmd.Flags().BoolVar(&q.count, "count", false, "print only how many ads are selected")
	cmd.Flags().BoolVar(&q.Remaining, "remaining", false, "see each resource less what is in use")
	cmd.Flags().BoolVar(&q.Reasons, "reasons", false, "list requests, and say why each waits")
	cmd.Flags().IntVar(&q.Limit, "limit", 0, "list at most this many ads or groups (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := q.parse(cmd, *constraint, *attrs, *sort, *groupBy, *sums); err != nil {
			return err
		}
		files := map[string][]string{"resources": flags.local.ResourceFiles, "requests": flags.local.RequestFiles}
		if !cmd.Flags().Changed("kind") && (q.Reasons || flags.onFiles() && len(files["resources"]) == 0) {
			*kind = "requests"
		}
		q.Kind, q.Now = matchmaker.Resource, flags.now.Time
		if *kind == "requests" {
			q.Kind = matchmaker.Request
		}
		switch {
		case flags.onFiles() && len(files[*kind]) == 0:
			return usageError(cmd, fmt.Errorf("--kind %s on files needs --%[1]s", *kind))
		case flags.onFiles() && len(files["resources"]) == 0 && q.NeedsReasons():
			return usageError(cmd, errors.New("give --resources too, as the reasons depend on them"))
		}
		if err := q.check(); err != nil {
			return usageError(cmd, err)
		}
		return flags.use(func(pool backend.Pool) error { return q.run(cmd, pool) })
	}
	return cmd
}

func (q *query) parse(cmd *cobra.Command, constraint string, attrs, sort, groupBy, sums []string) (err error) {
	if q.Limit < 0 {
		return errors.New("--limit cannot be negative")
	}
	if constraint != "" {
		if q.Constraint, err = parseArgument(cmd, "--constraint", constraint); err != nil {
			return err
		}
	}
	if q.attrs, q.Columns, err = parseList(cmd, "--attrs", attrs, parseColumn); err != nil {
		return err
	}
	if _, q.Sort, err = parseList(cmd, "--sort", sort, parseArgument); err != nil {
		return err
	}
	if q.groupBy, q.GroupBy, err = parseList(cmd, "--group-by", groupBy, parseArgument); err != nil {
		return err
	}
	q.sums, q.Sums, err = parseList(cmd, "--sum", sums, parseArgument)
	return err
}

// totals reports whether the answer is counts and sums, and no ads.
func (q *query) totals() bool { return q.count || len(q.groupBy)+len(q.sums) > 0 }

func (q *query) printsValues() bool { return *q.output == outputTable || *q.output == outputTSV }

func (q *query) check() error {
	switch {
	case q.Remaining && q.Kind == matchmaker.Request:
		return errors.New("--remaining applies only to resources")
	case q.Reasons && q.Kind == matchmaker.Resource:
		return errors.New("--reasons applies only to requests; for resources, see 'negotiator explain --idle'")
	case !q.totals():
		return nil
	case len(q.attrs) > 0:
		return errors.New("--attrs lists ads, and does not go with --group-by, --sum or --count")
	case q.Reasons:
		return errors.New("--reasons lists ads; to count by reason, give --kind requests --group-by WaitReason")
	case !q.printsValues() && *q.output != outputJSON:
		return fmt.Errorf("-o %s prints ads; with --group-by, --sum or --count, use table, tsv or json", *q.output)
	}
	return nil
}

// usualColumns are those that a table shows after the name, if some ad has them.
var usualColumns = []string{
	"OpSys", "Arch", "State", "Cpus", "Memory", "Disk", "GPUs",
	"Owner", "JobStatus", "RequestCpus", "RequestMemory", "RequestGPUs",
}

func (q *query) run(cmd *cobra.Command, pool backend.Pool) error {
	usual := !q.totals() && len(q.attrs) == 0 && *q.output == outputTable
	switch {
	case q.totals() && len(q.groupBy) == 0:
		q.Limit = 1
	case usual:
		q.WithAds, q.Attributes = true, usualColumns
		for _, name := range usualColumns {
			// With ?:, it is no mistake that no ad has the name.
			q.Columns = append(q.Columns, classad.Binary(classad.OpElvis, classad.Reference(name), classad.Literal(classad.Undefined())))
		}
	case !q.totals() && !q.printsValues():
		q.WithAds, q.Attributes = true, slices.Clone(q.attrs)
	}
	t, err := pool.Query(cmd.Context(), q.Query)
	if err != nil {
		return err
	}
	for _, warning := range t.Warnings {
		warn(cmd, "warning: %s", terminal.Printable(warning))
	}
	switch w := cmd.OutOrStdout(); {
	case q.totals():
		return q.printTotals(w, t)
	case q.printsValues():
		return q.printValues(w, t.Rows)
	default:
		return q.printAds(w, t.Rows)
	}
}
