package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/studyreport"
)

func tellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tell [STUDY] [FILE | JSON]",
		Short: "Record results in a study: answers to ask, or earlier measurements",
		Long: `Tell records results from a file, an argument or standard input. They are JSON
objects, one after another or in a list:

  {"id": 7, "outputs": {"mass": 12.5}}             the answer to "sapeo ask"
  {"id": 8, "error": "the sample cracked"}         a failure
  {"variables": {"width": 2}, "outputs": [12.5]}   a point of your own

or a table (CSV or xlsx) with a column for each variable and output, such as earlier
measurements for a warm start; with a column "id", its rows answer "sapeo ask".
A result with an id may come in parts: leave out, or blank, what is outstanding.
Told results count against the budget, and a running study takes them in.

If one is at fault, none is recorded. What was told before is skipped. Unless the
study is noisy, another value for a point that it holds is refused: to correct a
result, withdraw it with "sapeo retract" and tell it again.
STUDY defaults to study.toml, except before a FILE.`,
		Example: `  sapeo tell study.toml '{"id": 7, "outputs": {"mass": 12.5, "stress": 210}}'
  ./measure | sapeo tell study.toml
  sapeo tell study.toml earlier.csv`,
		Args: atMost(2),
	}
	keepOutside := cmd.Flags().Bool("keep-outside", false, "record points beyond the bounds or between steps too; they inform the model, but cannot be the best")
	sheet := cmd.Flags().String("sheet", "", "`name` of the sheet in a workbook (default the first that is not empty)")
	replicates := cmd.Flags().Bool("replicates", false, "record each as a further measurement, even if the study holds an equal one or another value for its point")
	asJSON := jsonFlag(cmd)
	turnFlags(cmd)
	tell := withDefinition(func(cmd *cobra.Command, definition *study.Definition, args []string) error {
		measurements, err := readMeasurements(definition, append(args, "-")[0], *sheet)
		if err != nil {
			return err
		}
		for i := range measurements {
			measurements[i].KeepOutside, measurements[i].Replicate = *keepOutside, *replicates
		}
		s, err := openStudy(cmd, definition, study.Options{})
		if err != nil {
			return err
		}
		defer s.Close()
		recorded, err := s.Tell(measurements...)
		if err != nil {
			return err
		}
		receipt := struct {
			Recorded int `json:"recorded"`
			Repeated int `json:"repeated"`
			studyreport.Summary
		}{recorded, len(measurements) - recorded, studyreport.Summarize(s.History)}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), receipt)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Recorded %d; %d known already. %s\n", receipt.Recorded, receipt.Repeated, receipt.Headline())
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && isJSON(args[0]) {
			args = []string{studyPath(nil), args[0]}
		}
		return tell(cmd, args)
	}
	return cmd
}

func isJSON(argument string) bool { return strings.IndexAny(strings.TrimSpace(argument), "{[") == 0 }

func readMeasurements(definition *study.Definition, source, sheetName string) ([]study.Measurement, error) {
	switch {
	case isWorkbook(source) || sheetName != "":
		return readToldSheet(definition, source, sheetName)
	case source == "-" && term.IsTerminal(int(os.Stdin.Fd())):
		return nil, usagef("give the results as a file, an argument or on standard input; see \"sapeo tell --help\"")
	case source == "-":
		return definition.ReadMeasurements(os.Stdin)
	case isJSON(source) && !fileExists(source):
		return definition.ReadMeasurements(strings.NewReader(source))
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, usagef("%w; give a file, or JSON as \"sapeo tell --help\" shows", err)
	}
	defer file.Close()
	measurements, err := definition.ReadMeasurements(file)
	if err != nil {
		return nil, usagef("%s: %w", source, err)
	}
	return measurements, nil
}
