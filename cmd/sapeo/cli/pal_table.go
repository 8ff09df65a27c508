package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/xlsx"
	"github.com/sapeo-go/sapeo/problems/table"
)

// tableFlags names the table reader's options as pal does.
var tableFlags = table.Spelling{
	table.IgnoreOption: "--ignore", table.FeatureOption: "--feature", table.TextOption: "--text",
	table.NoHeaderOption: "--no-header", table.SheetOption: "--sheet",
}

// interpret gives a sheet's columns their roles, and prints the notes.
func interpret(cmd *cobra.Command, sheet *table.Sheet, roles table.Roles, flags table.Spelling) (*table.Table, error) {
	t, err := table.New(sheet, roles)
	if err != nil {
		return nil, flags.Advise(err)
	}
	for _, note := range t.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "Note:", flags.Note(note))
	}
	return t, nil
}

func isWorkbook(path string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}, strings.ToLower(filepath.Ext(path)))
}

// readToldSheet reads the measurements in a workbook.
func readToldSheet(definition *study.Definition, path, name string) ([]study.Measurement, error) {
	sheet, title, err := readNamedSheet(path, name, table.Format{})
	if err != nil {
		return nil, usage(tableFlags.Advise(err))
	}
	for i, note := range sheet.Notes {
		sheet.Notes[i] = table.Note{Text: tableFlags.Note(note)}
	}
	measurements, err := definition.Measurements(sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title, tableFlags.Advise(err))
	}
	return measurements, nil
}

// readSheet reads a CSV file, or the first sheet of a workbook.
func readSheet(path string, format table.Format) (*table.Sheet, error) {
	sheet, _, err := readNamedSheet(path, "", format)
	return sheet, err
}

// readNamedSheet also returns what messages call the sheet.
func readNamedSheet(path, name string, format table.Format) (sheet *table.Sheet, title string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	title = filepath.Base(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".xlsx", extension == ".xlsm":
		sheet, name, err = xlsx.Read(file, name, format)
		title += fmt.Sprintf(", sheet %q", name)
	case isWorkbook(path):
		err = fmt.Errorf("%s files are not read; save the table as xlsx or CSV", extension)
	case name != "":
		err = fmt.Errorf("only a workbook has a sheet %q", name)
	default:
		sheet, err = table.ReadCSV(file, format)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return sheet, title, nil
}

// parseEpsilon reads entries such as "5%" for all objectives and "mass=0.5" or
// "mass=2%" for one. An objective that no entry covers gets 5 %.
func parseEpsilon(entries []string, t *table.Table) ([]pal.Tolerance, error) {
	common, own := pal.Tolerance{Share: 0.05}, map[int]pal.Tolerance{}
	for _, entry := range entries {
		split := strings.LastIndex(entry, "=")
		tolerance, err := pal.ParseTolerance(entry[split+1:])
		if err != nil {
			return nil, fmt.Errorf("--epsilon: %w; write it as in 5%% or %s=0.5", err, t.Objectives[0].Name)
		}
		if split < 0 {
			if tolerance.Absolute > 0 {
				return nil, fmt.Errorf("--epsilon %s is ambiguous: write a share of each range as in 5%%, or %s=%[1]s for an objective's own units", entry, t.Objectives[0].Name)
			}
			common = tolerance
			continue
		}
		column, err := t.Sheet.Column(entry[:split])
		if err != nil || !slices.ContainsFunc(t.Objectives, func(o table.Objective) bool { return o.Column == column }) {
			return nil, fmt.Errorf("--epsilon %q: %q is not an objective", entry, entry[:split])
		}
		own[column] = tolerance
	}
	tolerances := slices.Repeat([]pal.Tolerance{common}, len(t.Objectives))
	for j, o := range t.Objectives {
		if tolerance, given := own[o.Column]; given {
			tolerances[j] = tolerance
		}
	}
	return tolerances, nil
}
