package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
	"github.com/symmatch/symmatch/tosca"
)

const outputDot = "dot"

func resolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resolve FILE",
		Short: "Bind a TOSCA template or a gang of requests, all or nothing",
		Long: `Bind a TOSCA template or a gang of requests, all or nothing.

FILE is a TOSCA service template, or request ads that form one gang. An inventory is
a TOSCA file whose nodes are the providers, or one with substitution_mappings that
can realise an abstract node. With --server, the providers are those in its pool.
Nothing is reserved. The exit status is 1 if there is no solution, or none was found
within the budget.`,
		Example: `  negotiator resolve shop.yaml --inventory hosts.yaml --inventory elk.yaml --input region=eu
  negotiator resolve gang.ads --resources pool.ads
  negotiator resolve shop.yaml --inventory hosts.yaml -o dot | dot -Tsvg > shop.svg`,
		Args: cobra.ExactArgs(1),
	}
	flags := &poolFlags{cmd: cmd, files: newLoader(cmd), now: addNowFlag(cmd),
		resources: addFilesFlag(cmd, "resources", "resource ads"), requests: new([]string)}
	cmd.Flags().StringVar(&flags.config, "config", "", "`file` with the pool's policy, as the server takes it")
	templates, output := addToscaFlags(cmd, flags.files).withInventory().withInputs(), addOutputFlag(cmd, outputDot)
	server := addServerFlags(cmd)
	cmd.Flags().Lookup("server").Usage = "resolve in the pool of the server at this `address`, or several with commas"
	showAds := cmd.Flags().Bool("show-ads", false, "print the gang, its requests and the providers as ads, and resolve nothing")
	budget := cmd.Flags().Int("budget", 0, fmt.Sprintf("the most `steps` to search for (default %d, and %d for each member)",
		matchmaker.DefaultBudget, matchmaker.BudgetPerMember))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *budget < 0 {
			return usageError(cmd, errors.New("give a --budget of 1 or more"))
		}
		if cmd.Flags().Changed("server") {
			result, err := server.resolve(flags, templates, args[0], *budget)
			if err != nil {
				return err
			}
			return printVerdict(cmd, *output, result)
		}
		providers, substitutes, err := templates.inventory()
		if err != nil {
			return err
		}
		g, err := templates.gang(args[0], substitutes)
		if err != nil {
			return err
		}
		if *showAds {
			return printGangAds(cmd.OutOrStdout(), g.ads, providers)
		}
		p, err := flags.open("")
		if err != nil {
			return err
		}
		for _, ad := range providers {
			if _, taken := p.Get(matchmaker.ID{Kind: matchmaker.Resource, Name: matchmaker.NameOf(ad)}); taken {
				return fmt.Errorf("a provider and a resource are both named %q", matchmaker.NameOf(ad))
			}
			if _, err := p.Advertise(p.now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: ad}); err != nil {
				return err
			}
		}
		result := g.report(p.Resolve(p.now, g.Gang, matchmaker.Search{Budget: *budget}))
		for _, costly := range p.Costly() {
			warnSetAside(cmd, costly.ID, costly.Reason)
		}
		return printVerdict(cmd, *output, result)
	}
	return cmd
}

func printVerdict(cmd *cobra.Command, output string, r *answer.Report) error {
	if err := printReport(cmd, output, r); err != nil || r.Resolved {
		return err
	}
	return errNegative
}

// A loadedGang is a gang from a file of either kind.
type loadedGang struct {
	*matchmaker.Gang
	ads       []*classad.Ad
	positions []adfile.Position // of the ads, unless they were compiled
	report    func(matchmaker.Resolution) *answer.Report
}

// load reads either a TOSCA template, or ads that form a gang.
func (f *toscaFlags) load(file string) (template *tosca.Template, g *loadedGang, err error) {
	text, name, err := f.read(file)
	switch {
	case err != nil:
	case isTosca(name, text):
		template, err = f.template(file, name, text)
	case len(*f.inputs) > 0:
		err = usageError(f.cmd, fmt.Errorf("--input applies to a TOSCA template, and %s is not one", name))
	default:
		g, err = f.gangOfAds(name, text)
	}
	return template, g, err
}

// gang is load, with a template compiled.
func (f *toscaFlags) gang(file string, substitutes []*tosca.Template) (*loadedGang, error) {
	template, g, err := f.load(file)
	if template == nil {
		return g, err
	}
	inputs, err := f.inputValues()
	if err != nil {
		return nil, err
	}
	topology, err := template.Compile(tosca.Options{Inputs: inputs, Substitutes: substitutes})
	if err != nil {
		return nil, err
	}
	f.warn(topology.Warnings)
	g = &loadedGang{ads: topology.Ads(), report: topology.Report}
	g.Gang, err = matchmaker.NewGang(g.ads...)
	return g, err
}

func (f *toscaFlags) gangOfAds(name string, text []byte) (*loadedGang, error) {
	r := adfile.NewReader(bytes.NewReader(text), name)
	var err error
	if r.Format, err = adfile.ParseFormat(*f.files.format); err != nil {
		return nil, err
	}
	g := &loadedGang{}
	places := map[string]answer.Place{}
	for entry, err := range r.All() {
		if err != nil {
			return nil, err
		}
		g.ads, g.positions = append(g.ads, entry.Ad), append(g.positions, entry.Position)
		member := matchmaker.NameOf(entry.Ad)
		if member == "" {
			member = fmt.Sprint("#", len(g.ads))
		}
		places[member] = answer.Place{File: name, Line: entry.Line}
	}
	if len(g.ads) == 0 {
		return nil, &classad.SyntaxError{File: name, Line: 1, Column: 1, Err: errors.New("there are no ads to resolve")}
	}
	g.Gang, err = matchmaker.NewGang(g.ads...)
	if fault, ok := errors.AsType[*matchmaker.GangError](err); ok {
		at := g.positions[fault.Ad]
		return nil, &classad.SyntaxError{File: name, Line: at.Line, Column: at.Column, Err: fault}
	}
	g.report = func(r matchmaker.Resolution) *answer.Report { return answer.OfGang(g.Gang, r, places) }
	return g, err
}

func printGangAds(w io.Writer, gang, providers []*classad.Ad) error {
	var b strings.Builder
	for i, ad := range slices.Concat(gang, providers) {
		if i == 0 {
			b.WriteString("// The gang and its requests\n")
		} else if i == len(gang) {
			b.WriteString("// The providers\n")
		}
		b.WriteString("[\n")
		for name, def := range ad.All() {
			text := def.String()
			if items := def.Operands(); def.Op() == classad.OpList && len(text) > 120 {
				lines := make([]string, len(items))
				for j, item := range items {
					lines[j] = "    " + item.String()
				}
				text = "{\n" + strings.Join(lines, ",\n") + "\n  }"
			}
			fmt.Fprintf(&b, "  %v = %s;\n", classad.Reference(name.String()), text)
		}
		b.WriteString("]\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// printReport prints the bindings, or why there are none.
func printReport(cmd *cobra.Command, output string, r *answer.Report) error {
	w := cmd.OutOrStdout()
	for i := range r.Bindings {
		r.Bindings[i].Target = shown(r.Bindings[i].Target)
	}
	switch output {
	case outputJSON:
		return writeJSON(w, r)
	case outputDot:
		_, err := io.WriteString(w, r.Dot())
		return err
	}
	notes := w
	if output == outputTSV {
		notes = cmd.ErrOrStderr()
	}
	explain := func(heading string, reasons ...*answer.Reason) {
		fmt.Fprintln(notes, heading)
		for _, reason := range reasons {
			for _, line := range reason.Lines() {
				fmt.Fprintln(notes, "  "+printable(shown(line)))
			}
		}
	}
	if r.Reason != nil {
		if explain("Not resolved:", r.Reason); len(r.Bindings) == 0 {
			return nil
		}
		fmt.Fprintln(notes)
	}
	t := newTable(w, output, "Node", "Requirement", "Target", "Where")
	for _, b := range r.Bindings {
		requirement := b.Requirement
		if requirement == "" {
			requirement = "-"
		}
		t.row(b.Node, requirement, b.Target, fmt.Sprint(b.Place))
	}
	err := t.flush()
	if len(r.Unbound) > 0 {
		explain("\nOptional, and left out:", r.Unbound...)
	}
	return err
}
