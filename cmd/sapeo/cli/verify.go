package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/theory"
	"github.com/sapeo-go/sapeo/problems/table"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Check the theory of SAPEO and PAL by experiment",
		Long: `Check the theory of SAPEO and PAL by experiment, and exit with 1 if a claim fails.

Name the claims to check; without any, all run.

` + theory.Contents() + `
  kriging    The report's rates under a real model

Where a paper is wrong, the corrected claim is checked, and the printed form runs
as a control that must fail. The defaults are the papers' settings, and a control
keeps its own. A claim's numbers depend on the seed and the settings, not on which
other claims run.

--out writes report.html, and the data as claims.csv (a row for each claim),
checks.csv (each comparison), figures.csv (each plotted point) and kriging.csv.`,
		Example: `  sapeo verify --out theory
  sapeo verify T14 T18 N1 --dimensions 3,10 --sigma 0.5 --errors two-point
  sapeo verify P12 P13 --table designs.csv --minimize area --maximize speed`,
	}
	s, flags := theory.Defaults(), cmd.Flags()
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "`number` that fixes every random draw")
	dimensions := flags.StringSlice("dimensions", decimals(s.Dimensions), "`numbers` of variables of the sphere, as in 2-5,10")
	flags.Float64Var(&s.Sigma, "sigma", s.Sigma, "mutation step σ")
	flags.Float64Var(&s.Epsilon, "epsilon", s.Epsilon, "half-width ε of the predictions on the sphere")
	flags.Float64Var(&s.Alpha, "alpha", s.Alpha, "share α of true values that intervals may miss")
	flags.IntVar(&s.Trials, "trials", s.Trials, "trials per point; Table 1 takes ten times as many")
	flags.StringVar(&s.Errors, "errors", s.Errors, "`law` of the prediction errors: uniform, triangular, two-point, normal, blurring or sharpening")
	flags.StringVar(&s.TableName, "table", "", "complete table of designs for P12 and P13, as a CSV or xlsx `file` (default: the example table)")
	var roles table.Roles
	flags.StringArrayVar(&roles.Minimize, "minimize", nil, "`column` of the table to minimise (repeatable)")
	flags.StringArrayVar(&roles.Maximize, "maximize", nil, "`column` of the table to maximise (repeatable)")
	flags.StringArrayVar(&roles.Ignore, "ignore", nil, "`column` of the table that describes no design (repeatable)")
	var format table.Format
	flags.BoolVar(&format.NoHeader, "no-header", false, "the table's first row is data")
	out := flags.String("out", "", "`folder` for report.html, its figures, and the data as CSV")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		var err error
		if s.Dimensions, err = parseRanges(*dimensions, 0, math.MaxInt32); err != nil {
			return usagef("--dimensions: %w", err)
		}
		if s.Table, err = verifyTable(cmd, s.TableName, format, roles); err != nil {
			return usage(err)
		}
		plan, err := theory.NewPlan(s, strings.Fields(strings.ReplaceAll(strings.Join(ids, " "), ",", " ")))
		if err != nil {
			return usage(err)
		}
		if *out != "" {
			if err := os.MkdirAll(*out, 0o777); err != nil {
				return usage(err)
			}
		}
		bar := newProgress("claims")
		results, err := plan.Run(cmd.Context(), bar.set)
		bar.close()
		if err != nil {
			return err
		}
		return showVerification(cmd, results, *out, *asJSON)
	}
	return cmd
}

// verifyTable reads the table that the user names, if any.
func verifyTable(cmd *cobra.Command, path string, format table.Format, roles table.Roles) (*table.Table, error) {
	if path == "" {
		if len(roles.Minimize)+len(roles.Maximize)+len(roles.Ignore) > 0 || format.NoHeader {
			return nil, errors.New("--minimize, --maximize, --ignore and --no-header describe a --table")
		}
		return nil, nil
	}
	sheet, err := readSheet(path, format)
	if err != nil {
		return nil, err
	}
	return interpret(cmd, sheet, roles, table.Spelling{table.IgnoreOption: "--ignore", table.NoHeaderOption: "--no-header"})
}

func showVerification(cmd *cobra.Command, results *theory.Results, dir string, asJSON bool) (err error) {
	if asJSON {
		err = printJSON(cmd.OutOrStdout(), results)
	} else {
		err = results.Print(cmd.OutOrStdout())
	}
	if dir != "" {
		if err := results.Write(dir, commandLine()); err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "\nReport:", filepath.Join(dir, "report.html"))
	}
	if failed := results.Failed(); len(failed) > 0 {
		return fmt.Errorf("these claims fail: %s", strings.Join(failed, ", "))
	}
	return err
}
