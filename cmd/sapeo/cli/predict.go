package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/studyreport"
)

func predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [STUDY] [FILE | JSON]",
		Short: "Predict what measuring some points of a study would give",
		Long: `Predict fits a model to a study's results, and prints what one measurement of each
point would give, with a 95 % interval. Points come from a file, an argument or
standard input, as "sapeo tell" takes them but without outputs: JSON objects, or a
table (CSV or xlsx) with a column for each variable. A design table's point may be
given by its row, as in {"row": 7}.

Where the model predicts poorly, or no result lies near a point, it says so instead
of a figure. It changes nothing. STUDY defaults to study.toml, except before a FILE.`,
		Example: `  sapeo predict study.toml '{"variables": {"width": 2, "material": "steel"}}'
  sapeo predict study.toml candidates.csv --json`,
		Args: atMost(2),
	}
	sheet := cmd.Flags().String("sheet", "", "`name` of the sheet in a workbook (default the first that is not empty)")
	asJSON := jsonFlag(cmd)
	predict := withDefinition(func(cmd *cobra.Command, definition *study.Definition, args []string) error {
		h, err := readHistory(definition)
		if err != nil {
			return err
		}
		points, err := readPoints(h, append(args, "-")[0], *sheet)
		if err != nil {
			return pointsFault(err)
		}
		predictions, err := explain.Fit(h).Predict(points...)
		if err != nil {
			return usage(err)
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), map[string][]explain.Prediction{"predictions": predictions})
		}
		return studyreport.PrintPredictions(cmd.OutOrStdout(), definition, predictions)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && isJSON(args[0]) {
			args = []string{studyPath(nil), args[0]}
		}
		return predict(cmd, args)
	}
	return cmd
}

// pointsFault is for points that could not be read.
func pointsFault(err error) error {
	if errors.Is(err, study.ErrOutside) { // The cures for a told point do not apply.
		return usagef("%v; the model knows only the study's space", err.Error())
	}
	return usage(err)
}

func readPoints(h *study.History, source, sheetName string) ([][]float64, error) {
	switch {
	case isWorkbook(source) || sheetName != "":
		sheet, _, err := readNamedSheet(source, sheetName, table.Format{})
		if err != nil {
			return nil, tableFlags.Advise(err)
		}
		return h.Points(sheet)
	case source == "-" && term.IsTerminal(int(os.Stdin.Fd())):
		return nil, errors.New("give the points as a file, an argument or on standard input; see \"sapeo predict --help\"")
	case source == "-":
		return h.ReadPoints(os.Stdin)
	case isJSON(source) && !fileExists(source):
		return h.ReadPoints(strings.NewReader(source))
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, usagef("%w; give a file, or JSON as \"sapeo predict --help\" shows", err)
	}
	defer file.Close()
	return h.ReadPoints(file)
}
