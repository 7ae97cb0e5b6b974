package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/condorconfig"
)

func configImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Turn HTCondor's config into a policy",
		Long: `Turn HTCondor's config files, or the output of condor_config_val -dump, into a policy.

Files are read in order, and a later one overrides an earlier. What they do not set has
HTCondor's default. No command that a file names is run. The policy is printed as YAML,
and each of the negotiator's knobs that it lacks is listed on standard error.`,
		Example: `  negotiator config import /etc/condor/condor_config /etc/condor/config.d/* > policy.yaml
  condor_config_val -dump | negotiator config import - > policy.yaml`,
		Args: takes(1, math.MaxInt),
	}
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		loader, config := &input.Loader{Streams: cmd}, condorconfig.New()
		for _, file := range files {
			if err := readCondorConfig(loader, config, file); err != nil {
				return err
			}
		}
		policy, notes := config.Policy()
		for _, note := range notes {
			warn(cmd, "%s", terminal.Printable(note.String()))
		}
		return printImported(cmd.OutOrStdout(), *output, policy)
	}
	return cmd
}

func readCondorConfig(loader *input.Loader, config *condorconfig.Config, file string) error {
	content, name, err := loader.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		// A condor_config_val that fails prints nothing, and the policy would be HTCondor's default.
		loader.Warnf("warning: %s is empty", name)
	}
	return config.Read(name, string(text))
}

func printImported(w io.Writer, output string, policy condorconfig.Policy) error {
	var document yaml.Node
	if err := document.Encode(map[string]condorconfig.Policy{"policy": policy}); err != nil {
		return err
	}
	switch output {
	case outputJSON:
		var plain map[string]any
		if err := document.Decode(&plain); err != nil {
			return err
		}
		return writeJSON(w, plain)
	case outputTSV:
		t := newTable(w, output)
		addSettings(t, "", document.Content[1])
		return t.flush()
	default:
		encoder := yaml.NewEncoder(w)
		encoder.SetIndent(2)
		return errors.Join(encoder.Encode(&document), encoder.Close())
	}
}

// addSettings adds a row for each value of a map: its keys joined by slashes, and the value.
func addSettings(t *table, prefix string, section *yaml.Node) {
	for pair := range slices.Chunk(section.Content, 2) {
		if key, value := prefix+pair[0].Value, pair[1]; value.Kind == yaml.MappingNode {
			addSettings(t, key+"/", value)
		} else {
			t.row(key, value.Value)
		}
	}
}
