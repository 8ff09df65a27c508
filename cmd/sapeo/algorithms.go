package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
)

func algorithmsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "algorithms [NAME...]",
		Short: "List algorithms, relations, models and schedules with their options",
		Long: `Algorithms lists what a SPEC can name, with every option and its default, or
only the named parts or kinds of part.

A SPEC is NAME or NAME:key=value,key=value. NAME is an algorithm or a host. A
host runs plain until an option such as chain or proposer gives it a model.
Naming a part makes its own options valid.`,
		Example: `  sapeo algorithms
  sapeo algorithms cmaes relations
  sapeo bench --algorithm cmaes --algorithm cmaes:chain=tau+f,tau=0.1`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		parts := catalog.New()
		sections, err := selectSections(parts.Sections(), names)
		if err != nil {
			return err
		}
		var common []catalog.Option
		if slices.ContainsFunc(sections, func(s catalog.Section) bool { return s.Key == "" }) {
			common = parts.CommonOptions()
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), struct {
				Sections []catalog.Section `json:"sections"`
				Common   []catalog.Option  `json:"common_options,omitempty"`
			}{sections, common})
		}
		return printSections(cmd.OutOrStdout(), sections, common)
	}
	return cmd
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

func printSections(out io.Writer, sections []catalog.Section, common []catalog.Option) error {
	var text strings.Builder
	printOptions := func(indent string, options []catalog.Option) {
		for _, o := range options {
			fmt.Fprintf(&text, "%s%s=%s\t%s\n", indent, o.Name, o.Default, o.Doc)
		}
	}
	for _, section := range sections {
		if text.WriteString(strings.ToUpper(section.Kind)); section.Key != "" {
			fmt.Fprintf(&text, " (%s=NAME)", section.Key)
		}
		text.WriteString("\n")
		for _, entry := range section.Entries {
			fmt.Fprintf(&text, "  %s\t%s\n", entry.Name, entry.Doc)
			printOptions("      ", entry.Options)
		}
		text.WriteString("\n")
	}
	if len(common) > 0 {
		text.WriteString("OPTIONS OF EVERY ALGORITHM AND HOST (with a host's defaults)\n")
		printOptions("  ", common)
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(w, strings.TrimSpace(text.String())); err != nil {
		return err
	}
	return w.Flush()
}
