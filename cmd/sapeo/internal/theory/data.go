package theory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems/table"
)

// sheet collects the rows of a CSV file.
type sheet [][]string

func newSheet(header string) *sheet { return &sheet{strings.Split(header, ",")} }

// add writes numbers in full, and leaves a cell empty for one that is not finite.
func (s *sheet) add(text []string, numbers ...Number) {
	*s = append(*s, slices.Concat(text, list.Map(numbers, func(n Number) string {
		if !n.finite() {
			return ""
		}
		return fmt.Sprint(float64(n))
	})))
}

func (r *Results) writeData(dir string) (err error) {
	const numbers = "theory_low,theory_high,measured,uncertainty"
	claims, checks := newSheet("id,verdict,statement,check,case,"+numbers), newSheet("id,kind,check,case,verdict,"+numbers)
	for _, claim := range r.Claims {
		c := claim.Checks[max(0, slices.IndexFunc(claim.Checks, Check.failsClaim))]
		claims.add([]string{claim.ID, claim.Verdict, claim.Statement, c.Subject, c.Case}, c.TheoryLow, c.TheoryHigh, c.Measured, c.Uncertainty)
		for _, c := range claim.cases {
			checks.add([]string{claim.ID, c.Kind, c.Subject, c.Case, c.Verdict}, c.TheoryLow, c.TheoryHigh, c.Measured, c.Uncertainty)
		}
	}
	for name, s := range map[string]*sheet{"claims": claims, "checks": checks, "kriging": r.krigingSheet(), "figures": r.figureSheet()} {
		var text bytes.Buffer
		_ = table.WriteCSV(&text, *s) // A Buffer cannot fail.
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name+".csv"), text.Bytes(), 0o666))
	}
	return err
}

func (r *Results) krigingSheet() *sheet {
	s := newSheet("host,problem,model,dimension,predictions,coverage,accepted,accepted_lower,accepted_upper,rejected,rejected_lower,rejected_upper," +
		"incomparable,incomparable_lower,incomparable_upper,wrong,evaluated_by_threshold,evaluated_to_rank,epsilon_exponent,half_width_exponent,error_exponent")
	for _, k := range r.Kriging {
		numbers := []Number{Number(k.Dimension), Number(k.Predictions), k.Coverage}
		for _, rate := range []Rate{k.Accepted, k.Rejected, k.Incomparable} {
			numbers = append(numbers, rate.Measured, rate.Lower, rate.Upper)
		}
		s.add([]string{k.Host, k.Problem, k.Model}, append(numbers, k.Wrong, k.ByThreshold, k.Undecided, k.EpsilonExponent, k.HalfWidthExponent, k.ErrorExponent)...)
	}
	return s
}

// figureSheet holds every point that a figure draws.
func (r *Results) figureSheet() *sheet {
	s := newSheet("figure,panel,series,x,y,low,high,left,right")
	figures := slices.Concat(list.Map(r.Claims, func(c Claim) []page.Figure { return c.figures })...)
	for _, figure := range append(figures, r.krigingFigures...) {
		for _, panel := range figure.Panels {
			for _, series := range panel.Series {
				columns := [][]float64{series.X, series.Y, series.Low, series.High, series.Left, series.Right}
				for i := range max(len(series.X), len(series.Left)) {
					s.add([]string{figure.Name, cmp.Or(panel.Title, panel.Y.Label), series.Label}, list.Map(columns, func(column []float64) Number {
						if column == nil {
							return Number(math.NaN())
						}
						return Number(column[i])
					})...)
				}
			}
		}
	}
	return s
}
