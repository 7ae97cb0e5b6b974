package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/matchmaker"
)

// An outcome says which resource a request has, or why it waits.
type outcome struct {
	Request  string  `json:"request"`
	Resource *string `json:"resource"`
	holdings
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// A negotiation is the result of a cycle.
type negotiation struct {
	outcomes []outcome
	shares   *shares // nil if they were not asked for
	loaded   time.Time
}

// wanted says which parts of a negotiation are printed. Amounts, reasons and shares take time.
type wanted struct {
	order           string
	details, shares bool
}

func negotiateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "negotiate",
		Short: "Grant each request the best resource that is free, and say why the rest wait",
		Long: `Grant each request the best resource that is free, and say why the rest wait.

On files this is a what-if: it shows what a policy would do with a pool and a queue,
and changes nothing. Without --resources, it runs a cycle in the server's pool.

Resources that a dump shows as claimed, and jobs that are not idle, are passed over.`,
		Example: `  negotiator negotiate --resources pool.ads --requests jobs.ads
  negotiator negotiate --resources pool.ads --requests jobs.ads --config quotas.yaml --summary`,
		Args: onlyFlags,
	}
	flags, server, output, stats := addPoolFlags(cmd), addServerFlags(cmd), addOutputFlag(cmd), addStatsFlag(cmd)
	order := addChoiceFlag(cmd, "order", "", "serve submitters by fair share, or requests as they come", "fair", "input")
	summary := cmd.Flags().Bool("summary", false, "print only what each submitter and group got")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		want := wanted{details: *output != outputTSV && !*summary, shares: *output == outputTable || *summary}
		if cmd.Flags().Changed("order") {
			want.order = *order
		}
		negotiate := negotiateOnFiles
		if !flags.onFiles() {
			negotiate = server.negotiate
		}
		n, err := negotiate(flags, want)
		if err != nil {
			return err
		}
		defer stats.print(cmd, n.loaded)
		if *summary {
			return n.shares.printSummary(cmd.OutOrStdout(), *output)
		}
		return n.print(cmd.OutOrStdout(), *output)
	}
	return cmd
}

func negotiateOnFiles(flags *poolFlags, want wanted) (negotiation, error) {
	if len(*flags.requests) == 0 {
		return negotiation{}, usageError(flags.cmd, errors.New("give --requests too"))
	}
	p, err := flags.open(want.order)
	if err == nil {
		err = p.advertise(matchmaker.Request, p.requests)
	}
	if err != nil {
		return negotiation{}, err
	}
	for _, change := range p.Negotiate(p.now) {
		if s, ok := change.(matchmaker.SetAside); ok {
			warnSetAside(flags.cmd, s.ID, s.Reason)
		}
	}
	resources, requests := p.PassedOver()
	warnPassedOver(flags.cmd, resources, requests)
	n := negotiation{outcomes: make([]outcome, len(p.requests)), loaded: p.loaded}
	for i, request := range p.requests {
		o := &n.outcomes[i]
		o.Request = shown(request.Name)
		if claims := p.ClaimsOf(matchmaker.ID{Kind: matchmaker.Request, Name: request.Name}); len(claims) > 0 {
			o.Resource = new(shown(claims[0].Resource))
			for _, a := range claims[0].Amounts {
				if want.details {
					o.add(a.Name, a.Quantity, a.Devices)
				}
			}
		} else if want.details {
			reason, err := p.Why(p.now, request.Name)
			if err != nil {
				return n, err
			}
			o.Reason, o.Detail = reason.Kind.String(), shown(reason.Detail)
		}
	}
	if want.shares {
		n.shares = sharesOf(p.Shares(p.now))
	}
	return n, nil
}

func warnPassedOver(cmd *cobra.Command, resources, requests int) {
	var parts []string
	if resources > 0 {
		parts = append(parts, counted(resources, "resource")+" whose State is Claimed, Matched, Preempting or Drained")
	}
	if requests > 0 {
		parts = append(parts, counted(requests, "request")+" whose JobStatus is not 1")
	}
	if len(parts) > 0 {
		warn(cmd, "passed over %s", strings.Join(parts, ", and "))
	}
}

func (n negotiation) print(w io.Writer, output string) error {
	if output == outputJSON {
		return writeJSON(w, n.outcomes)
	}
	t := newTable(w, output, "Request", "Resource", "Detail")
	for _, o := range n.outcomes {
		resource := *cmp.Or(o.Resource, new("-"))
		switch {
		case output == outputTSV:
			t.row(o.Request, resource)
		case o.Resource == nil:
			t.row(o.Request, resource, o.Reason+": "+o.Detail)
		default:
			t.row(o.Request, resource, cmp.Or(o.takes(), "-"))
		}
	}
	if err := t.flush(); err != nil || output == outputTSV {
		return err
	}
	if _, err := io.WriteString(w, "\n"); err != nil {
		return err
	}
	return n.shares.printSummary(w, output)
}
