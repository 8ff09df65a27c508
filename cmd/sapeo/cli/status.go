package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/studyreport"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [STUDY]",
		Short: "Show how far a study is, export its history, or write its report",
		Long: `Status prints the counts and the best point or Pareto set of a study, and whether
more evaluations are likely to pay. It changes nothing, and works while a run is
going. STUDY defaults to study.toml.

The report shows progress, the front, parallel coordinates, failures, and how well
a model predicts the results.`,
		Example: `  sapeo status study.toml
  sapeo status study.toml --csv history.csv
  sapeo status study.toml --out report   # report/report.html and report/history.csv`,
		Args: atMost(1),
	}
	csvPath := cmd.Flags().String("csv", "", "write every evaluation to this `file`, or with - to standard output")
	out := cmd.Flags().String("out", "", "write report.html, its figures and history.csv to this `folder`")
	asJSON := jsonFlag(cmd)
	cmd.RunE = withDefinition(func(cmd *cobra.Command, definition *study.Definition, _ []string) error {
		if *csvPath == "-" && *asJSON {
			return usagef("--csv - and --json both need standard output; give --csv a file")
		}
		h, err := study.Read(definition)
		if err != nil {
			return err
		}
		for _, note := range h.Notes {
			definition.Notify(note)
		}
		if *out != "" {
			if err := writeStudyReport(h, *out); err != nil {
				return err
			}
			defer fmt.Fprintln(cmd.ErrOrStderr(), "\nReport:", studyreport.Path(*out))
		}
		if *csvPath == "-" {
			return h.WriteCSV(cmd.OutOrStdout())
		}
		if *csvPath != "" {
			if err := exportHistory(h, *csvPath); err != nil {
				return err
			}
		}
		return printStudy(cmd, h, *asJSON)
	})
	return cmd
}

func writeStudyReport(h *study.History, folder string) error {
	if err := studyreport.Write(h, folder); err != nil {
		return err
	}
	return exportHistory(h, filepath.Join(folder, "history.csv"))
}

// exportHistory replaces an earlier export, but no other file with content.
func exportHistory(h *study.History, path string) error {
	var text bytes.Buffer
	if err := h.WriteCSV(&text); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		old, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if header, _, _ := bytes.Cut(old, []byte("\n")); !bytes.Contains(header, []byte(",seconds")) || !bytes.Contains(header, []byte(",status")) {
			return usagef("%s exists and is no exported history; delete it, or choose another name", path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return usage(err)
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}
