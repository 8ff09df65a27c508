package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Ranking is Friedman's test in one dimension. On each function the algorithms are
// ranked by their median run within the evaluations that all had: by runtime if it
// reached the last target, and otherwise by Δ.
type Ranking struct {
	Dimension   int `json:"dimension"`
	Evaluations int `json:"evaluations"`
	Functions   int `json:"functions"`
	// Ranks are in order, the best first.
	Ranks     []Rank  `json:"ranks"`
	Statistic float64 `json:"statistic"`
	P         float64 `json:"p"`
	// CriticalDifference is the gap in mean rank that Nemenyi's test confirms at 5 %.
	CriticalDifference float64 `json:"critical_difference"`
}

// Rank is an algorithm's mean rank over the functions, where 1 is best.
type Rank struct {
	Algorithm string  `json:"algorithm"`
	Mean      float64 `json:"mean"`
}

// ranking is nil without two algorithms and two functions.
func (s *suite) ranking(d *dimension) *Ranking {
	samples := d.scoredSamples()
	if len(samples) < 2 || len(d.common) < 2 {
		return nil
	}
	budget := commonBudget(samples...)
	test := stats.Friedman(list.Map(d.common, func(function int) []float64 {
		return list.Map(samples, func(own *sample) float64 {
			return stats.Quantile(standings(own.scored[function], s.targets[len(s.targets)-1], budget), 0.5)
		})
	}))
	r := &Ranking{
		Dimension: d.size, Evaluations: budget, Functions: len(d.common), Statistic: test.Statistic, P: test.P,
		CriticalDifference: stats.CriticalDifference(len(samples), len(d.common), significance),
	}
	for i, own := range samples {
		r.Ranks = append(r.Ranks, Rank{own.name, test.Ranks[i]})
	}
	slices.SortStableFunc(r.Ranks, func(a, b Rank) int { return cmp.Compare(a.Mean, b.Mean) })
	return r
}

func (s *suite) rankings() []page.Block {
	table := page.Table{
		Name: s.fileName("ranks", 0),
		Caption: "Mean ranks over the functions, where 1 is best, with Friedman's test that all algorithms are alike and Nemenyi's " +
			"critical difference at the 5% level. On each function they are ranked by their median run: by runtime if it " +
			"reached the last target, and otherwise by its final Δ.",
		Header: []string{"D", "algorithm", "mean rank", "χ²", "p", "critical difference"},
	}
	diagrams := s.perDimension(func(d *dimension) page.Block {
		r := s.ranking(d)
		if r == nil {
			return nil
		}
		dimension, test := fmt.Sprint(d.size), []string{fmt.Sprintf("%.2f", r.Statistic), rough(Number(r.P)), fmt.Sprintf("%.2f", r.CriticalDifference)}
		for _, rank := range r.Ranks {
			table.Add(append([]string{dimension, rank.Algorithm, fmt.Sprintf("%.2f", rank.Mean)}, test...)...)
			dimension, test = "", make([]string, len(test))
		}
		return s.diagram(d, r)
	})
	if len(diagrams) == 0 {
		return nil
	}
	return append(diagrams, table)
}

// cliques returns the ends of each longest run of ranks that cannot be told apart.
func (r *Ranking) cliques() (ends [][2]float64) {
	covered := 0
	for first, rank := range r.Ranks {
		last := first
		for last+1 < len(r.Ranks) && (r.P >= significance || r.Ranks[last+1].Mean-rank.Mean < r.CriticalDifference) {
			last++
		}
		if last > first && last > covered {
			ends, covered = append(ends, [2]float64{rank.Mean, r.Ranks[last].Mean}), last
		}
	}
	return ends
}

// diagram is that of Demšar (2006), with a row for each algorithm, each bar and the ruler.
func (s *suite) diagram(d *dimension, r *Ranking) page.Figure {
	const (
		margin, overhang   = 0.3, 0.03 // in ranks
		rowHeight, padding = 0.036, 0.09
	)
	cliques, k := r.cliques(), len(r.Ranks)
	top := k + len(cliques)
	panel := page.Panel{
		X: page.Axis{Label: "mean rank", Min: 1 - margin, Max: max(float64(k), 1+r.CriticalDifference) + margin},
		Y: page.Axis{Names: make([]string, top+1)},
	}
	for i, rank := range r.Ranks {
		row, color := float64(k-1-i), d.sample(rank.Algorithm).color
		panel.Y.Names[k-1-i] = rank.Algorithm
		panel.Series = append(panel.Series,
			page.Series{X: []float64{rank.Mean, rank.Mean}, Y: []float64{row, float64(top) - 0.6}, Color: color, Faint: true},
			page.Series{Kind: page.Scatter, X: []float64{rank.Mean}, Y: []float64{row}, Color: color})
	}
	bar := func(from, to float64, row int, color page.Color) {
		panel.Series = append(panel.Series, page.Series{X: []float64{from, to}, Y: []float64{float64(row), float64(row)}, Color: color})
	}
	for i, ends := range cliques {
		bar(ends[0]-overhang, ends[1]+overhang, top-1-i, page.Black)
		panel.Y.Names[top-1-i] = "not told apart"
	}
	bar(1, 1+r.CriticalDifference, top, page.Grey)
	panel.Y.Names[top] = "critical difference"
	return page.Figure{
		Name: s.fileName("critical difference", d.size), Panels: []page.Panel{panel}, Aspect: padding + rowHeight*float64(top+1),
		Caption: fmt.Sprintf("Mean ranks for D = %d after %d evaluations, over %s; further left is better. Friedman's test gives p = %s. "+
			"A black bar joins algorithms that the tests cannot tell apart at the 5%% level.",
			d.size, r.Evaluations, count(r.Functions, "function"), rough(Number(r.P))),
	}
}
