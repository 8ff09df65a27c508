package palreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/page"
)

const (
	// drawnIntervals is the most rows of a kind whose uncertainty is drawn.
	drawnIntervals = 40
	// drawnPairs is the most pairs of objectives that get a panel.
	drawnPairs = 6
)

// own returns a prediction and its interval in the table's own direction.
func (o *Outcome) own(j int, mean, lo, up float64) (value, low, high float64) {
	if o.Table.Objectives[j].Maximize {
		return -mean, -up, -lo
	}
	return mean, lo, up
}

func (o *Outcome) belief(s *pal.Snapshot, row, j int) (value, low, high float64) {
	if j < 0 { // a single objective is drawn against the row
		return float64(row + 1), float64(row + 1), float64(row + 1)
	}
	at := row*s.Objectives + j
	return o.own(j, s.Mean[at], s.Lo[at], s.Up[at])
}

func (o *Outcome) axis(j int) page.Axis {
	if j < 0 {
		return page.Axis{Label: "row"}
	}
	return page.Axis{Label: fmt.Sprintf("%s (%s)", o.Table.Objectives[j].Name, goal(o.Table.Objectives[j]))}
}

// A group is a set of rows that are drawn alike.
type group struct {
	page.Series
	rows      []int
	intervals bool
}

func (o *Outcome) isMeasured() []bool {
	measured := make([]bool, o.Table.Len())
	for _, row := range o.Result.Measured {
		measured[row] = true
	}
	return measured
}

func (o *Outcome) groups(s *pal.Snapshot) []group {
	var discarded, undecided, measured, infeasible, returned, predicted []int
	isMeasured := o.isMeasured()
	for row, class := range s.Classes {
		switch _, isReturned := slices.BinarySearch(o.Result.Pareto, row); {
		case class == pal.Failed:
		case class == pal.Infeasible:
			if !floats.HasNaN(s.Mean[row*s.Objectives:][:s.Objectives]) {
				infeasible = append(infeasible, row)
			}
		case isReturned && isMeasured[row]:
			returned = append(returned, row)
		case isReturned:
			predicted = append(predicted, row)
		case isMeasured[row]:
			measured = append(measured, row)
		case class == pal.Discarded:
			discarded = append(discarded, row)
		default:
			undecided = append(undecided, row)
		}
	}
	if s.Risk != nil {
		riskier := func(a, b int) int { return cmp.Compare(s.Risk[b], s.Risk[a]) }
		slices.SortStableFunc(discarded, riskier)
		slices.SortStableFunc(undecided, riskier)
	}
	kind := func(label string, rows []int, color page.Color, faint, intervals bool) group {
		return group{page.Series{Kind: page.Scatter, Label: fmt.Sprintf("%s (%d)", label, len(rows)), Color: color, Faint: faint}, rows, intervals}
	}
	return slices.DeleteFunc([]group{
		kind("discarded, predicted", discarded, page.Grey, true, len(undecided) == 0),
		kind("undecided, predicted", undecided, page.Orange, true, true),
		kind("misses a limit", infeasible, page.Black, false, false),
		kind("measured", measured, page.Blue, false, false),
		kind("returned, predicted", predicted, page.Purple, false, true),
		kind("returned, measured", returned, page.Red, false, false),
	}, func(g group) bool { return len(g.rows) == 0 })
}

func (o *Outcome) frontFigure(s *pal.Snapshot) page.Figure {
	figure := page.Figure{Name: "front", Caption: fmt.Sprintf("Every row at its measured or predicted values. Bars show the uncertainty of up to %d rows of a kind: "+
		"under the default rule the 95 %% intervals of the riskiest rows, otherwise the rule's own rectangles.", drawnIntervals)}
	groups := o.groups(s)
	for y := min(1, s.Objectives-1); y < s.Objectives; y++ {
		for x := min(0, y-1); x < y && len(figure.Panels) < drawnPairs; x++ {
			panel := page.Panel{X: o.axis(x), Y: o.axis(y)}
			for _, g := range groups {
				panel.Series = append(panel.Series, o.scatter(s, g, x, y)...)
			}
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}

func (o *Outcome) scatter(s *pal.Snapshot, g group, x, y int) []page.Series {
	points, bars := g.Series, g.Series
	for i, row := range g.rows {
		u, left, right := o.belief(s, row, x)
		v, low, high := o.belief(s, row, y)
		if !g.intervals || i >= drawnIntervals {
			points.X, points.Y = append(points.X, u), append(points.Y, v)
			continue
		}
		bars.X, bars.Left, bars.Right = append(bars.X, u), append(bars.Left, left), append(bars.Right, right)
		bars.Y, bars.Low, bars.High = append(bars.Y, v), append(bars.Low, low), append(bars.High, high)
	}
	return []page.Series{points, bars}
}

// riskBlocks stand in for error against cost where the true error is unknown.
func riskBlocks(s *pal.Snapshot, delta float64) []page.Block {
	risks := slices.DeleteFunc(slices.Sorted(slices.Values(s.Risk)), func(risk float64) bool { return risk == 0 })
	if len(risks) == 0 {
		return nil
	}
	// left[k] is the risk that remains without the k riskiest rows.
	left := floats.CumSum(risks, risks)
	undecided := len(left) - sort.SearchFloat64s(left, delta)
	slices.Reverse(left)
	curve := page.Series{Kind: page.Step, Label: "expected rows beyond ε", Y: left[:min(len(left), max(2*undecided, 20))]}
	for k := range curve.Y {
		curve.X = append(curve.X, float64(k))
	}
	return []page.Block{page.Figure{
		Name: "error",
		Caption: "Expected error against cost: the number of rows that the model expects to beat the answer by more than ε, if the riskiest rows " +
			"were measured and taught it nothing. The search converges below δ, mostly far sooner, because each measurement does teach it.",
		Panels: []page.Panel{{
			X: page.Axis{Label: "further measurements"}, Y: page.Axis{Label: "expected rows beyond ε", Log: true},
			Series: []page.Series{curve, {Kind: page.Horizontal, Label: "δ", Y: []float64{delta}, Color: page.Black, Dashed: true}},
		}},
	}}
}

// checks returns predictions beside true values: in a replay those of the rows
// never measured, and otherwise each measured row's, made without it.
func (o *Outcome) checks(s *pal.Snapshot, j int) (checks []pal.Check) {
	if o.Replay == nil && s.Checks != nil {
		return s.Checks[j]
	}
	objective := o.Table.Objectives[j]
	for row, measured := range o.isMeasured() {
		if at := row*s.Objectives + j; !measured && !math.IsNaN(s.Mean[at]+objective.Values[row]) && o.Replay != nil {
			checks = append(checks, pal.Check{Row: row, Value: objective.Sign() * objective.Values[row], Predicted: s.Mean[at], Lo: s.Lo[at], Up: s.Up[at]})
		}
	}
	return checks
}

func (o *Outcome) modelBlocks(s *pal.Snapshot) []page.Block {
	figure := page.Figure{Name: "predictions", Caption: "Each measured value against its prediction from the other rows, with the 95 % interval."}
	if o.Replay != nil {
		figure.Caption = "The true values of the rows that were never measured against their last predictions, a sample of them with their intervals."
	}
	for j, objective := range o.Table.Objectives {
		checks := o.checks(s, j)
		if len(checks) == 0 {
			continue
		}
		points := page.Series{Kind: page.Scatter, Color: page.Blue, Faint: true}
		bars, inside := page.Series{Kind: page.Scatter, Color: page.Blue}, 0
		for i, c := range checks {
			predicted, low, high := o.own(j, c.Predicted, c.Lo, c.Up)
			points.X, points.Y = append(points.X, objective.Sign()*c.Value), append(points.Y, predicted)
			if i%(1+len(checks)/drawnIntervals) == 0 {
				bars.X, bars.Y, bars.Low, bars.High = append(bars.X, points.X[i]), append(bars.Y, predicted), append(bars.Low, low), append(bars.High, high)
			}
			if c.Lo <= c.Value && c.Value <= c.Up {
				inside++
			}
		}
		ends := []float64{slices.Min(points.X), slices.Max(points.X)}
		figure.Panels = append(figure.Panels, page.Panel{
			Title: fmt.Sprintf("%s: %d of %d inside their interval", objective.Name, inside, len(checks)),
			X:     page.Axis{Label: "true"}, Y: page.Axis{Label: "predicted"},
			Series: []page.Series{{X: ends, Y: ends, Color: page.Grey, Dashed: true}, points, bars},
		})
	}
	if figure.Panels == nil {
		return nil
	}
	return []page.Block{figure}
}
