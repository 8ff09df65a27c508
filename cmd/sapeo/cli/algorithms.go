package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/spec"
	"github.com/sapeo-go/sapeo/problems"
)

func algorithmsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "algorithms [NAME... | SPEC]",
		Short: "List algorithms, relations, models and schedules with their options",
		Long: `Algorithms lists what a SPEC can name, with every option and its default, or
only the named parts or kinds of part.

A SPEC is NAME or NAME:key=value,key=value. NAME is an algorithm or a host. A
host runs plain until an option such as chain or proposer gives it a model.
Naming a part makes its own options valid.

Given one SPEC, it prints the whole assembly as a SPEC that gives the same run,
and explains each setting on standard error.`,
		Example: `  sapeo algorithms
  sapeo algorithms cmaes relations
  sapeo algorithms sapeo:step=0.1
  sapeo bench --algorithm cmaes --algorithm cmaes:chain=tau+f,tau=0.1`,
	}
	asJSON := jsonFlag(cmd)
	objectives := cmd.Flags().Int("objectives", 0, "the `number` of objectives for which a SPEC is spelled out (default 1, if it allows)")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		parts := partsOf(cmd)
		sections, err := selectSections(parts.Sections(), names)
		isSpec := len(names) == 1 && (strings.Contains(names[0], ":") || err == nil && sections[0].Key == "" && sections[0].Kind != names[0])
		switch {
		case isSpec:
			return printAssembly(cmd, parts, names[0], *objectives, *asJSON)
		case err != nil:
			return err
		}
		var common []spec.Option
		if slices.ContainsFunc(sections, func(s catalog.Section) bool { return s.Key == "" }) {
			common = parts.CommonOptions()
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), struct {
				Sections []catalog.Section `json:"sections"`
				Common   []spec.Option     `json:"common_options,omitempty"`
			}{sections, common})
		}
		return printSections(cmd.OutOrStdout(), sections, common)
	}
	return cmd
}

func printAssembly(cmd *cobra.Command, parts *catalog.Catalog, text string, objectives int, asJSON bool) error {
	run := catalog.Run{
		Task:  problems.Task{Space: problems.Cube(2, 0, 1), Objectives: cmp.Or(objectives, 1)},
		Truth: func([]float64) []float64 { return nil }, // Nothing runs, so an oracle can be spelled out too.
	}
	expanded, settings, err := parts.Expand(text, run)
	if errors.Is(err, catalog.ErrObjectives) && objectives == 0 {
		run.Task.Objectives = 2
		expanded, settings, err = parts.Expand(text, run)
	}
	if err != nil {
		return usagef("%w", err)
	}
	if asJSON {
		return printJSON(cmd.OutOrStdout(), struct {
			Spec       string        `json:"spec"`
			Objectives int           `json:"objectives"`
			Settings   []spec.Option `json:"settings"`
		}{expanded, run.Task.Objectives, settings})
	}
	w := tabwriter.NewWriter(cmd.ErrOrStderr(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "With --objectives %d:\n", run.Task.Objectives)
	printOptions(w, "  ", settings)
	err = w.Flush()
	fmt.Fprintln(cmd.OutOrStdout(), expanded)
	return err
}

func printOptions(out io.Writer, indent string, options []spec.Option) {
	for _, o := range options {
		fmt.Fprintf(out, "%s%s=%s\t%s\n", indent, o.Name, o.Default, o.Doc)
	}
}

// selectSections keeps the named entries and kinds, or all if none is named.
func selectSections(all []catalog.Section, names []string) ([]catalog.Section, error) {
	var kept []catalog.Section
	var valid []string
	for _, section := range all {
		valid = append(valid, section.Kind)
		for _, entry := range section.Entries {
			valid = append(valid, entry.Name)
		}
		if len(names) > 0 && !slices.Contains(names, section.Kind) {
			section.Entries = slices.DeleteFunc(section.Entries, func(e catalog.Entry) bool { return !slices.Contains(names, e.Name) })
		}
		if len(section.Entries) > 0 {
			kept = append(kept, section)
		}
	}
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return nil, usagef("unknown name %q; valid: %s", name, strings.Join(valid, ", "))
		}
	}
	return kept, nil
}

func printSections(out io.Writer, sections []catalog.Section, common []spec.Option) error {
	var text strings.Builder
	for _, section := range sections {
		text.WriteString(strings.ToUpper(section.Kind))
		if section.Key != "" {
			fmt.Fprintf(&text, " (%s=NAME)", section.Key)
		}
		text.WriteString("\n")
		for _, entry := range section.Entries {
			fmt.Fprintf(&text, "  %s\t%s\n", entry.Name, entry.Doc)
			printOptions(&text, "      ", entry.Options)
		}
		text.WriteString("\n")
	}
	if len(common) > 0 {
		text.WriteString("OPTIONS OF EVERY ALGORITHM AND HOST (with a host's defaults)\n")
		printOptions(&text, "  ", common)
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(w, strings.TrimSpace(text.String())); err != nil {
		return err
	}
	return w.Flush()
}
