package theory

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// KrigingRow sums up the runs of one host with one real Kriging model.
type KrigingRow struct {
	Host      string `json:"host"`
	Problem   string `json:"problem"`
	Dimension int    `json:"dimension"`
	Model     string `json:"model"`
	// Coverage is the share of the Predictions whose interval holds the truth.
	Predictions int    `json:"predictions"`
	Coverage    Number `json:"coverage"`
	// The rates are over pairs of a parent and an offspring.
	Accepted     Rate `json:"accepted"`
	Rejected     Rate `json:"rejected"`
	Incomparable Rate `json:"incomparable"`
	// Wrong is the share of decisions on a prediction that the truth contradicts.
	Wrong Number `json:"wrong"`
	// These are the shares of offspring evaluated for either reason.
	ByThreshold Number `json:"evaluated_by_threshold"`
	Undecided   Number `json:"evaluated_to_rank"`
	// Each exponent is the k of the best fit proportional to distance^k.
	EpsilonExponent   Number `json:"epsilon_exponent"`
	HalfWidthExponent Number `json:"half_width_exponent"`
	ErrorExponent     Number `json:"error_exponent"`
}

// Rate is a measured share, with the bounds it would keep if every interval held.
type Rate struct {
	Measured Number `json:"measured"`
	Lower    Number `json:"lower"`
	Upper    Number `json:"upper"`
}

func newRate(measured, lower, upper float64) Rate {
	return Rate{Number(measured), Number(lower), Number(upper)}
}

func (s *campaign) krigingStudy() (rows []KrigingRow, figures []page.Figure) {
	for _, n := range list.Filter(s.Dimensions, func(n int) bool { return n <= maxKrigingDimension }) {
		cases := krigingCases(n)
		tallies := repeat(s, fmt.Sprint("kriging ", n), len(cases), func(i int, random *rand.Rand) krigingTally {
			return s.runKriging(cases[i], random)
		})
		figure := page.Figure{Name: fmt.Sprint("kriging-dimension-", n), Columns: 2, Aspect: 0.6, Caption: fmt.Sprintf(
			"The threshold, the model's half-width and its true error against the distance from the optimum or the Pareto set, for N = %d. "+
				"Points are medians of equally many predictions; the band spans the error's quartiles.", n)}
		for i, t := range tallies {
			rows, figure.Panels = append(rows, t.row(cases[i])), append(figure.Panels, t.panel(cases[i]))
		}
		figures = append(figures, figure)
	}
	return rows, figures
}

func (t krigingTally) row(c krigingCase) KrigingRow {
	epsilon, halfWidth, miss := t.trends()
	accepted, rejected := t.accepted.value(), t.rejected.value()
	return KrigingRow{
		Host: c.hostName, Problem: c.name, Dimension: c.dimension, Model: c.modelName, Predictions: len(t.forecasts),
		Coverage:     Number(shareOf(t.forecasts, func(f forecast) bool { return f.miss <= f.halfWidth }).value()),
		Accepted:     newRate(accepted, t.mustAccept.value(), t.better.value()),
		Rejected:     newRate(rejected, t.mustReject.value(), t.worse.value()),
		Incomparable: newRate(undecidedShare(t.accepted, t.rejected), undecidedShare(t.better, t.worse), undecidedShare(t.mustAccept, t.mustReject)),
		Wrong:        Number(t.wrong.value()), ByThreshold: Number(t.byThreshold.value()), Undecided: Number(t.undecided.value()),
		EpsilonExponent: exponent(epsilon), HalfWidthExponent: exponent(halfWidth), ErrorExponent: exponent(miss),
	}
}

func undecidedShare(first, second share) float64 {
	return share{first.hits + second.hits, first.trials}.complement().value()
}

// trends returns medians in twelve groups of neighbouring distances.
func (t krigingTally) trends() (epsilon, halfWidth, miss page.Series) {
	sorted := list.Filter(t.forecasts, func(f forecast) bool { return f.distance != 0 })
	slices.SortStableFunc(sorted, func(a, b forecast) int { return cmp.Compare(a.distance, b.distance) })
	for group := range slices.Chunk(sorted, len(sorted)/12+1) {
		distance := group[len(group)/2].distance
		median := func(s *page.Series, of func(forecast) float64) {
			s.X, s.Y = append(s.X, distance), append(s.Y, stats.Quantile(list.Map(group, of), 0.5))
		}
		median(&epsilon, func(f forecast) float64 { return f.epsilon })
		median(&halfWidth, func(f forecast) float64 { return f.halfWidth })
		quartiles(&miss, distance, list.Map(group, func(f forecast) float64 { return f.miss }))
	}
	return epsilon, halfWidth, miss
}

func exponent(s page.Series) Number {
	if len(s.X) < 2 {
		return Number(math.NaN())
	}
	_, slope := stat.LinearRegression(list.Map(s.X, math.Log), list.Map(s.Y, math.Log), nil, false)
	return Number(slope)
}

func (t krigingTally) panel(c krigingCase) page.Panel {
	epsilon, halfWidth, miss := t.trends()
	epsilon.Label, halfWidth.Label, miss.Label = "threshold ε", "half-width", "true error"
	if math.IsInf(slices.Max(append(epsilon.Y, 0)), 1) {
		epsilon = page.Series{}
	}
	halfWidth.Markers, miss.Markers = true, true
	return page.Panel{
		Title: c.String(), X: page.Axis{Label: "distance", Log: true}, Y: page.Axis{Label: "objective units", Log: true},
		Series: []page.Series{colored(page.Red, epsilon), colored(page.Green, halfWidth), colored(page.Blue, miss)},
	}
}

const krigingText = "SAPEO-uf with real Kriging: the published model (each point's nearest neighbours) and the local one (one joint model per " +
	"generation). The (1+1)-EA has N3's σ* = 1.224 and, on the sphere, ε* = 0.25 or no threshold; elsewhere ε is a tenth of the pool's spread. Rates " +
	"are over pairs of a parent and an offspring, after the threshold. In brackets are the bounds of T14, T16 and T17 for the same pairs and " +
	"their own half-widths; \"formulas\" are those for half-widths of exactly ε. The bounds assume that every interval holds, so there is no verdict."

func (r *Results) krigingTables() []page.Table {
	key := []string{"host", "problem", "N", "model"}
	rates := page.Table{Caption: "Decisions of relation u, in %.", Header: append(slices.Clone(key), "accepted", "rejected", "incomparable", "wrong")}
	model := page.Table{
		Caption: fmt.Sprintf("Intervals that hold (nominally %s), offspring evaluated, and the k with which each size follows distance^k.", page.Percent(1-r.Settings.Alpha)),
		Header:  append(key, "intervals hold", "evaluated: ε", "to rank", "k: ε", "half-width", "error"),
	}
	for _, row := range r.Kriging {
		key := []string{row.Host, row.Problem, fmt.Sprint(row.Dimension), row.Model}
		rates.Add(append(slices.Clone(key), row.Accepted.text(), row.Rejected.text(), row.Incomparable.text(), row.Wrong.percent())...)
		model.Add(append(key, row.Coverage.percent(), row.ByThreshold.percent(), row.Undecided.percent(),
			row.EpsilonExponent.fixed(), row.HalfWidthExponent.fixed(), row.ErrorExponent.fixed())...)
		if row.Host == scaledName && row.Problem == oneSphere.name && row.Model == "local" {
			s := bounds.ScaledSphere(row.Dimension, bestStep, krigingEpsilonStar)
			formula := func(i bounds.Interval) string { return fmt.Sprintf("[%.1f, %.1f]", 100*i.Lower, 100*i.Upper) }
			rates.Add(row.Host, row.Problem, fmt.Sprint(row.Dimension), "formulas", formula(s.Acceptance()), formula(s.Rejection()), formula(s.Incomparability()), "")
		}
	}
	return []page.Table{rates, model}
}

func (r Rate) text() string {
	return fmt.Sprintf("%.1f [%.1f, %.1f]", 100*r.Measured, 100*r.Lower, 100*r.Upper)
}
