package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func releaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "release ID",
		Short:   "End a claim",
		Long:    "End a claim as done, which removes its request. With --refuse, the request waits again instead.",
		Example: "  negotiator release 42\n  negotiator release 42 --refuse\n  negotiator release 42 --outcome failed --result ExitCode=3",
		Args:    takes(1, 1),
	}
	refuse := cmd.Flags().Bool("refuse", false, "put the request back, to wait for another resource")
	report := addResultFlags(cmd)
	server, done := addServerFlags(cmd), newReceipt(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a claim id; 'negotiator claims' lists them", args[0])
		}
		result, err := report()
		if err != nil {
			return err
		}
		return server.use(func(c *client.Client) (err error) {
			action := "released"
			if *refuse {
				action = "refused"
				_, err = c.RefuseClaim(cmd.Context(), &pb.RefuseClaimRequest{Id: id, Result: result})
			} else {
				_, err = c.ReleaseClaim(cmd.Context(), &pb.ReleaseClaimRequest{Id: id, Result: result})
			}
			if err != nil {
				return err
			}
			done.add(action, "claim", args[0])
			return done.print(cmd.OutOrStdout())
		})
	}
	return cmd
}

// addResultFlags adds --outcome and --result. It returns what reads them, which gives nil if neither is used.
func addResultFlags(cmd *cobra.Command) func() (*pb.ClaimResult, error) {
	outcome := addChoiceFlag(cmd, "outcome", "", "how the work went", "unknown", "succeeded", "failed")
	definitions := cmd.Flags().StringArray("result", nil, "an attribute for the history, as `ATTR=EXPR`; may repeat")
	return func() (*pb.ClaimResult, error) {
		result := &pb.ClaimResult{Outcome: wire.Enum[pb.ClaimResult_Outcome](*outcome)}
		var attrs []classad.Attribute
		for _, definition := range *definitions {
			name, text, ok := strings.Cut(definition, "=")
			if name = strings.TrimSpace(name); !ok || name == "" {
				return nil, fmt.Errorf("--result takes ATTR=EXPR, such as ExitCode=3, not %q", definition)
			}
			expr, err := parseArgument(cmd, "--result "+name, text)
			if err != nil {
				return nil, err
			}
			attrs = append(attrs, classad.Def(name, expr))
		}
		if attrs == nil && result.Outcome == pb.ClaimResult_OUTCOME_UNSPECIFIED {
			return nil, nil
		}
		result.Attributes = client.EncodeAd(classad.New(attrs...))
		return result, nil
	}
}
