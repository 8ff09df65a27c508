package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/studyreport"
)

func retractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retract [STUDY] ID...",
		Short: "Withdraw results or pending points of a study",
		Long: `Retract withdraws results or pending points by their ids, and frees their budget.
They stay in the journal, but the search and the summary no longer count them.
To correct a result, retract it and tell the right value under the same id.

The search may ask for a withdrawn point again; if it cannot be measured, tell a
failure instead. A running study ends the evaluation of a withdrawn point.
STUDY defaults to study.toml.`,
		Example: `  sapeo retract study.toml 7 8
  sapeo status study.toml --csv -   # to find an id`,
		SuggestFor: []string{"withdraw", "delete", "remove", "undo", "cancel"},
	}
	asJSON := jsonFlag(cmd)
	turnFlags(cmd)
	retract := withDefinition(func(cmd *cobra.Command, definition *study.Definition, args []string) error {
		ids, err := parseIDs(args)
		if err != nil {
			return err
		}
		s, err := openStudy(cmd, definition, study.Options{})
		if err != nil {
			return err
		}
		defer s.Close()
		count, err := s.Retract(ids...)
		if err != nil {
			return err
		}
		receipt := struct {
			Withdrawn int `json:"withdrawn"`
			studyreport.Summary
		}{count, studyreport.Summarize(s.History)}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), receipt)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Withdrew %d. %s\n", count, receipt.Headline())
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := parseIDs(args); err == nil {
			args = append([]string{studyPath(nil)}, args...)
		}
		return retract(cmd, args)
	}
	return cmd
}

func parseIDs(args []string) ([]int, error) {
	if len(args) == 0 {
		return nil, usagef("name at least one id; \"sapeo status --csv -\" and \"sapeo ask --pending\" list them")
	}
	ids := make([]int, len(args))
	for i, argument := range args {
		var err error
		if ids[i], err = strconv.Atoi(argument); err != nil {
			return nil, usagef("%q is no id; give whole numbers with spaces between them", argument)
		}
	}
	return ids, nil
}
