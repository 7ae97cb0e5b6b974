package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/kube"
)

// podFlags are those of explain that go with --pod.
var podFlags = []string{"pod", "kubeconfig", "resource", "all", "output", "now"}

// withPod gives explain the flag --pod, which takes the place of its usual run.
func withPod(cmd *cobra.Command, now *clock, output, node *string, all *bool) *cobra.Command {
	pod := cmd.Flags().String("pod", "", "a Kubernetes pod to explain, as `NAMESPACE/NAME`")
	kubeconfig := cmd.Flags().String("kubeconfig", "", "with --pod, the `file` that says how to reach the cluster (default as for kubectl)")
	cmd.Example += "\n  negotiator explain --pod default/train"
	usual := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkPodFlags(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		if !cmd.Flags().Changed("pod") {
			return usual(cmd, args)
		}
		api, err := kube.Connect(*kubeconfig)
		if err != nil {
			return err
		}
		e, err := api.Explain(cmd.Context(), now.Time, *pod, *node)
		if err != nil {
			return err
		}
		for _, fault := range e.Faults {
			warn(cmd, "warning: %s", terminal.Printable(fault))
		}
		if err := printExplanations(cmd.OutOrStdout(), *output, []explained{{Question: e.Question, Explanation: e.Explanation}}, *all); err != nil {
			return err
		}
		if e.Matches == 0 {
			return errNegative
		}
		return nil
	}
	return cmd
}

func checkPodFlags(cmd *cobra.Command, args []string) (err error) {
	switch flags := cmd.Flags(); {
	case !flags.Changed("pod") && flags.Changed("kubeconfig"):
		return errors.New("--kubeconfig goes with --pod")
	case !flags.Changed("pod"):
		return nil
	case len(args) > 0:
		return errors.New("give --pod or NAME, not both")
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(podFlags, f.Name) {
			err = fmt.Errorf("--%s does not go with --pod", f.Name)
		}
	})
	return err
}
