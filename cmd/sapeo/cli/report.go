package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/bbob/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Write one report over benchmark results, ours or any algorithm's COCO logs",
		Long: `Write one report over benchmark results, and print its summary.

Each DIR is a folder that 'sapeo bench' wrote, or one algorithm's COCO logs, old
formats included. Speed-ups are measured against the last algorithm and the best
published results, unless --versus names others. An algorithm that is in several
benchmarks of one suite and budget is pooled.

Figures are also saved as SVG and PDF, and tables as CSV and LaTeX.`,
		Example: `  sapeo report sapeo-bench exdata/my-optimiser --out comparison
  sapeo report sapeo-bench --versus lq-CMA-ES --versus 'highest published'
  sapeo report monday tuesday --label cmaes=CMA-ES --label 'cmaes:chain=uf=Ours'`,
		Args: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("name at least one result folder")
			}
			return nil
		},
	}
	out := cmd.Flags().String("out", "sapeo-report", "`folder` for report.html with its figures and tables")
	versus := cmd.Flags().StringArray("versus", nil, "a baseline for speed-ups: the `name` of an algorithm in DIR or of a published one (repeatable)")
	apart := cmd.Flags().Bool("apart", false, "do not pool an algorithm that is in several folders")
	labels := labelFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		read := report.Read
		if *apart {
			read = report.ReadApart
		}
		results, err := read(dirs...)
		if err != nil {
			return usage(err)
		}
		if err := results.Versus(*versus...); err != nil {
			return usage(err)
		}
		return writeReport(cmd, results, *labels, *out, *asJSON)
	}
	return cmd
}

func labelFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("label", nil, "what to call an algorithm in tables and figures, as `NAME=LABEL` (repeatable)")
}

// writeReport prints the summary of a benchmark and saves its report in dir.
func writeReport(cmd *cobra.Command, results *report.Report, labels []string, dir string, asJSON bool) error {
	if err := results.Label(labels...); err != nil {
		return usage(err)
	}
	if err := results.Write(dir); err != nil {
		return err
	}
	defer fmt.Fprintln(cmd.ErrOrStderr(), "\nReport:", filepath.Join(dir, "report.html"))
	if asJSON {
		return printJSON(cmd.OutOrStdout(), results)
	}
	return results.Summary().Print(cmd.OutOrStdout())
}
