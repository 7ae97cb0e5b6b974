package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/matchmaker"
)

// An inquiry is a question with its explanation.
type inquiry struct {
	matchmaker.Question
	matchmaker.Explanation
	// style is that of the request's file, so that a suggestion can be pasted into it.
	style classad.Style
}

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [--requests FILE] [--resource NAME] [NAME]",
		Short: "Say why a request matches nothing, or waits, and what to change",
		Long: `Say why a request matches nothing, or waits, and what to change.

NAME picks one request: from --requests, or else from the server's pool. Without it,
every request in --requests is explained. With --resource and NAME, only that pair
is; with --resource alone, the question is why no request takes that resource.

The exit status is 1 if anything that was asked about has no match.`,
		Example: `  negotiator explain --resources pool.ads --requests job.ad
  negotiator explain 1234.0
  negotiator explain 1234.0 --resource slot1@node7
  negotiator explain --resource slot1@node7`,
		Args: takes(0, 1),
	}
	flags, server, output, stats := addPoolFlags(cmd), addServerFlags(cmd), addOutputFlag(cmd), addStatsFlag(cmd)
	resource := cmd.Flags().String("resource", "", "`name` of one resource to ask about")
	all := cmd.Flags().Bool("all", false, "show every clause and cause, uncut")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q := matchmaker.Question{Resource: *resource}
		if len(args) > 0 {
			q.Request = args[0]
		}
		if len(*flags.requests) == 0 && (flags.onFiles() || q == matchmaker.Question{}) {
			return usageError(cmd, errors.New("give --requests, or the name of an ad on the server"))
		}
		explain := explainOnFiles
		if !flags.onFiles() {
			explain = server.explain
		}
		inquiries, loaded, err := explain(flags, q)
		if err != nil {
			return err
		}
		defer stats.print(cmd, loaded)
		if err := printInquiries(cmd.OutOrStdout(), *output, inquiries, *all); err != nil {
			return err
		}
		if slices.ContainsFunc(inquiries, func(a inquiry) bool { return a.Matches == 0 }) {
			return errNegative
		}
		return nil
	}
	return cmd
}

// questionsFor returns q for each of the requests that it is about. A gang ad stands back for its members.
func questionsFor(q matchmaker.Question, requests []loadedAd) ([]inquiry, error) {
	var inquiries []inquiry
	for _, r := range requests {
		if name := shown(r.Name); q.Request == name || q.Request == "" && (len(requests) == 1 || !matchmaker.IsGangAd(r.Ad)) {
			a := inquiry{Question: matchmaker.Question{Request: name, Ad: r.Ad, Resource: q.Resource}}
			if r.format == adfile.Long {
				a.style = classad.StyleLong
			}
			inquiries = append(inquiries, a)
		}
	}
	switch {
	case len(inquiries) > 0:
		return inquiries, nil
	case q.Request != "":
		return nil, fmt.Errorf("--requests has no request named %q", q.Request)
	default:
		return nil, errors.New("--requests has no requests")
	}
}

func explainOnFiles(flags *poolFlags, q matchmaker.Question) ([]inquiry, time.Time, error) {
	p, err := flags.open("")
	if err != nil {
		return nil, time.Time{}, err
	}
	inquiries := []inquiry{{Question: q}}
	if q.Request == "" && q.Resource != "" {
		err = p.advertise(matchmaker.Request, p.requests)
	} else {
		inquiries, err = questionsFor(q, p.requests)
	}
	for i := 0; i < len(inquiries) && err == nil; i++ {
		inquiries[i].Explanation, err = p.Explain(p.now, inquiries[i].Question)
	}
	for _, costly := range p.Costly() {
		warnSetAside(flags.cmd, costly.ID, costly.Reason)
	}
	return inquiries, p.loaded, err
}

func printInquiries(w io.Writer, output string, inquiries []inquiry, all bool) error {
	switch output {
	case outputJSON:
		listed := make([]listedInquiry, len(inquiries))
		for i, a := range inquiries {
			listed[i] = a.listed()
		}
		return writeJSON(w, listed)
	case outputTSV:
		t := newTable(w, output)
		for _, a := range inquiries {
			name := a.Request
			if name == "" {
				name = a.Resource
			}
			t.row(name, strconv.Itoa(a.Matches), shown(a.Verdict))
		}
		return t.flush()
	default:
		return printReports(w, inquiries, all)
	}
}
