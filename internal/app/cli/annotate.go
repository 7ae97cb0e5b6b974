package cli

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func annotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "annotate [ATTR=EXPR...]",
		Short: "Set attributes over a resource's own",
		Long: `Set attributes over a resource's own. This needs an admin.

They stay when the resource is advertised again or its lease ends, until they are
unset or an admin withdraws it. The command overrides lists them.`,
		Example: `  negotiator annotate --resource gpu-07 'Rack="r7"' Healthy=false
  negotiator annotate --resource gpu-07 --unset Healthy`,
	}
	resources := cmd.Flags().StringArray("resource", nil, "the `name` of a resource")
	constraint := cmd.Flags().String("constraint", "", "annotate every resource in which this `expression` is true now")
	unset := cmd.Flags().StringSlice("unset", nil, "remove the annotations with these `names`, so that the resource's own attributes come back")
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case (len(*resources) > 0) == (*constraint != ""):
			return usageError(cmd, errors.New("give either --resource or --constraint"))
		case len(args)+len(*unset) == 0:
			return usageError(cmd, errors.New("give ATTR=EXPR or --unset"))
		}
		set, err := parseAnnotations(cmd, args)
		if err != nil {
			return err
		}
		edit := resourceEdit{names: *resources, constraint: *constraint, action: "annotated"}
		edit.call = func(c *client.Client, name string) error {
			_, err := c.Annotate(cmd.Context(), &pb.AnnotateRequest{Resource: name, Set: wire.EncodeAd(set, pb.AdFormat_AD_FORMAT_TEXT), Unset: *unset})
			return err
		}
		if err := edit.check(cmd); err != nil {
			return err
		}
		return server.use(func(c *client.Client) error { return edit.run(cmd, c, done) })
	}
	return cmd
}

var annotationSyntax = regexp.MustCompile(`(?s)^\s*([A-Za-z_]\w*)\s*=(.*)$`)

func parseAnnotations(cmd *cobra.Command, args []string) (*classad.Ad, error) {
	var attrs []classad.Attribute
	for _, arg := range args {
		parts := annotationSyntax.FindStringSubmatch(arg)
		if parts == nil {
			return nil, usageError(cmd, fmt.Errorf("%q is not ATTR=EXPR", arg))
		}
		name := parts[1]
		def, err := parseArgument(cmd, name, parts[2])
		if err != nil {
			return nil, err
		}
		if def.Op() == classad.OpReference {
			warn(cmd, `%s refers to the attribute %s; for a string, write '%[1]s="%[2]s"'`, name, def.String())
		}
		attrs = append(attrs, classad.Def(name, def))
	}
	return classad.New(attrs...), nil
}
