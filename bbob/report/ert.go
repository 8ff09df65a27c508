package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

const significance = 0.05

func (s *suite) expectedRuntimes() []page.Block {
	tables := s.perDimension(func(d *dimension) page.Block {
		if len(d.scoredSamples()) == 0 {
			return nil
		}
		return s.runtimeTable(d)
	})
	if len(tables) == 0 {
		return nil
	}
	return append([]page.Block{page.Text(
		"The expected runtime (ERT) for a target is the number of evaluations spent on it in all runs, over the number of " +
			"runs that reached it. A star marks an algorithm that beats each of the others in a two-sided rank-sum test at " +
			"the 5% level, which takes at least four runs each. Two stars mean that this survives Holm's correction for all " +
			"tests in the table. As in COCO, runs are compared up to the length of the shortest unsuccessful one: by runtime " +
			"if they had reached the target by then, and otherwise by Δ. Published algorithms are not tested, and had far " +
			"longer runs; “best” takes the lowest ERT of that year's entrants in each cell.",
	)}, tables...)
}

// win is a cell with the lowest ERT, and the p-value of its lead.
type win struct {
	page.Cell
	p float64
}

func (s *suite) runtimeTable(d *dimension) page.Table {
	table := page.Table{
		Caption: fmt.Sprintf("ERT in evaluations for D = %d, by target Δ. In brackets, the runs that reached the target, "+
			"unless all or none did. The lowest among the algorithms of this report is in bold, unless tied.", d.size),
		Header: []string{"function", "algorithm"},
		Strong: map[page.Cell]bool{},
	}
	targets := slices.DeleteFunc(slices.Clone(tableTargets), func(t float64) bool { return s.objectives > 1 && (t > 1 || t < 1e-5) })
	for _, target := range targets {
		table.Header = append(table.Header, page.Number(target))
	}
	var wins []win
	for _, id := range d.functions {
		wins = append(wins, addRuntimes(&table, id, d.samples, targets)...)
		if slices.ContainsFunc(d.samples, func(own *sample) bool { return len(own.scored[id.Function]) > 0 }) {
			s.addPublishedRuntimes(&table, id, targets)
		}
	}
	p := make([]float64, len(wins))
	for i, w := range wins {
		p[i] = w.p
	}
	for i, adjusted := range stats.Holm(p) {
		cell := wins[i].Cell
		table.Strong[cell] = true
		if adjusted < significance {
			table.Rows[cell.Row][cell.Column] += "**"
		} else if p[i] < significance {
			table.Rows[cell.Row][cell.Column] += "*"
		}
	}
	return table
}

// addRuntimes adds a row for each algorithm that ran the function.
func addRuntimes(table *page.Table, id bbob.ID, samples []*sample, targets []float64) []win {
	first, title := len(table.Rows), functionTitle(id)
	var rivals [][]scoredRun
	for _, own := range samples {
		if runs := own.scored[id.Function]; len(runs) > 0 {
			table.Add(title, own.name)
			rivals, title = append(rivals, runs), ""
		}
	}
	var wins []win
	for j, target := range targets {
		erts := make([]float64, len(rivals))
		for i, runs := range rivals {
			var successes int
			erts[i], successes = expectedRuntime(runs, target)
			text := runtimeText(erts[i])
			if successes > 0 && successes < len(runs) {
				text += fmt.Sprintf(" (%d/%d)", successes, len(runs))
			}
			table.Rows[first+i] = append(table.Rows[first+i], text)
		}
		if sorted := slices.Sorted(slices.Values(erts)); len(sorted) > 1 && sorted[0] < sorted[1] {
			best := slices.Index(erts, sorted[0])
			wins = append(wins, win{page.Cell{Row: first + best, Column: 2 + j}, leadPValue(rivals, best, target)})
		}
	}
	return wins
}

func (s *suite) addPublishedRuntimes(table *page.Table, id bbob.ID, targets []float64) {
	for _, name := range usualRuntimes[s.name] {
		if erts, ok := publishedRuntimes()[publication{s.name, name, id.Dimension, id.Function}]; ok {
			row := []string{"", name}
			for _, target := range targets {
				row = append(row, runtimeText(erts[slices.Index(tableTargets, target)]))
			}
			table.Add(row...)
		}
	}
}

func runtimeText(ert float64) string {
	if ert < 10 {
		return strconv.FormatFloat(ert, 'f', 1, 64)
	}
	return page.Number(math.Round(ert))
}

// leadPValue tests that one set of runs is better than each of the others.
func leadPValue(rivals [][]scoredRun, leader int, target float64) float64 {
	var p float64
	for i, other := range rivals {
		if i == leader {
			continue
		}
		cutoff := math.MaxInt
		for _, run := range slices.Concat(rivals[leader], other) {
			if deltaAt(run.Run, run.Evaluations) > target {
				cutoff = min(cutoff, run.Evaluations)
			}
		}
		result := stats.RankSum(standings(rivals[leader], target, cutoff), standings(other, target, cutoff))
		if result.Effect >= 0 {
			return 1
		}
		p = max(p, result.P)
	}
	return p
}

// standings orders runs as they stood at the cutoff, lowest first: those that
// had reached the target by runtime, then the others by Δ.
func standings(runs []scoredRun, target float64, cutoff int) []float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		if values[i] = deltaAt(run.Run, cutoff) - target; values[i] <= 0 {
			values[i] = -1 / float64(run.Hits([]float64{target})[0])
		}
	}
	return values
}
