package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/studyreport"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [STUDY]",
		Short: "Say what matters in a study, which limits bind, and how far the best point can move",
		Long: `Explain fits a model to a study's results, and prints each variable's importance
and effect, the strongest interactions, the limits that bind, and how far the best
point can move. For a front it gives the knee, or the best point under --require.

Where the model predicts poorly, or the results cover little of the space, it says
so instead of a figure. It changes nothing, and works while a run is going.
"sapeo status --out" draws the effects. STUDY defaults to study.toml.`,
		Example: `  sapeo explain study.toml
  sapeo explain study.toml --require 'mass<=900' --margin mass=10`,
		Args: atMost(1),
	}
	required := cmd.Flags().StringArray("require", nil, "choose the best point within this `limit` on an output or variable, such as 'mass<=3'; repeatable")
	margins := cmd.Flags().StringArray("margin", nil, "how much worse an objective may get as the point moves, as `name=amount` (default 5 % of the way from its best value to its median); repeatable")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withDefinition(func(cmd *cobra.Command, definition *study.Definition, _ []string) error {
		options, err := explainOptions(definition, *required, *margins)
		if err != nil {
			return err
		}
		h, err := readHistory(definition)
		if err != nil {
			return err
		}
		explanation, err := explain.Fit(h).Explain(options)
		if err != nil {
			return usage(err)
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), explanation)
		}
		return studyreport.PrintExplanation(cmd.OutOrStdout(), explanation)
	})
	return cmd
}

func explainOptions(definition *study.Definition, required, margins []string) (explain.Options, error) {
	options := explain.Options{Margins: map[string]float64{}}
	for _, text := range required {
		requirement, err := explain.ParseRequirement(text)
		if err != nil {
			return options, usagef("--require: %w", err)
		}
		options.Require = append(options.Require, requirement)
	}
	for _, text := range margins {
		split := strings.LastIndex(text, "=")
		amount, err := strconv.ParseFloat(strings.TrimSpace(text[split+1:]), 64)
		if split < 0 || err != nil {
			return options, usagef("--margin %q: write an objective and an amount in its units, as in %s=0.5", text, definition.Objectives[0].Name)
		}
		options.Margins[strings.TrimSpace(text[:split])] = amount
	}
	return options, nil
}

// readHistory reads a study without opening it, and shows its notes.
func readHistory(definition *study.Definition) (*study.History, error) {
	h, err := study.Read(definition)
	if err != nil {
		return nil, err
	}
	for _, note := range h.Notes {
		definition.Notify(note)
	}
	return h, nil
}
