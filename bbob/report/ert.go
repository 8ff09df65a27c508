package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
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

func (s *suite) tableTargets() []float64 {
	return list.Filter(tableTargets, func(t float64) bool { return t <= s.targets[0] && t >= s.floor })
}

func (s *suite) runtimeTable(d *dimension) page.Table {
	table := page.Table{
		Name: s.fileName("ert", d.size),
		Caption: fmt.Sprintf("ERT in evaluations for D = %d, by target Δ. In brackets, the runs that reached the target, "+
			"unless all or none did. The lowest among the algorithms of this report is in bold, unless tied.", d.size),
		Header: []string{"function", "algorithm"},
		Strong: map[page.Cell]bool{},
	}
	targets := s.tableTargets()
	for _, target := range targets {
		table.Header = append(table.Header, page.Number(target))
	}
	var wins []page.Cell // those with the lowest ERT
	var p []float64      // of each one's lead
	for _, id := range d.functions {
		first, title := len(table.Rows), functionTitle(id)
		var rivals [][]scoredRun
		for _, own := range d.scoredOn(id.Function) {
			table.Add(runtimeRow(title, own.name, own.scored[id.Function], targets)...)
			rivals, title = append(rivals, own.scored[id.Function]), ""
		}
		if len(rivals) == 0 {
			continue
		}
		s.addPublishedRuntimes(&table, id, targets)
		for j, target := range targets {
			if best, alone := leader(rivals, target); alone {
				wins, p = append(wins, page.Cell{Row: first + best, Column: 2 + j}), append(p, leadPValue(rivals, best, target))
			}
		}
	}
	for i, adjusted := range stats.Holm(p) {
		cell := wins[i]
		table.Strong[cell] = true
		if adjusted < significance {
			table.Rows[cell.Row][cell.Column] += "**"
		} else if p[i] < significance {
			table.Rows[cell.Row][cell.Column] += "*"
		}
	}
	return table
}

func runtimeRow(function, algorithm string, runs []scoredRun, targets []float64) []string {
	row := []string{function, algorithm}
	for _, target := range targets {
		ert, successes := expectedRuntime(runs, target)
		text := runtimeText(ert)
		if successes > 0 && successes < len(runs) {
			text += fmt.Sprintf(" (%d/%d)", successes, len(runs))
		}
		row = append(row, text)
	}
	return row
}

// leader returns the rival with the lowest ERT, and whether there are others and all lag behind.
func leader(rivals [][]scoredRun, target float64) (best int, alone bool) {
	erts := make([]float64, len(rivals))
	for i, runs := range rivals {
		erts[i], _ = expectedRuntime(runs, target)
	}
	sorted := slices.Sorted(slices.Values(erts))
	return slices.Index(erts, sorted[0]), len(sorted) > 1 && sorted[0] < sorted[1]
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
func leadPValue(rivals [][]scoredRun, best int, target float64) float64 {
	var p float64
	for i, other := range rivals {
		if i == best {
			continue
		}
		cutoff := math.MaxInt
		for _, run := range slices.Concat(rivals[best], other) {
			if deltaAt(run.Run, run.Evaluations) > target {
				cutoff = min(cutoff, run.Evaluations)
			}
		}
		result := stats.RankSum(standings(rivals[best], target, cutoff), standings(other, target, cutoff))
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
		values[i] = deltaAt(run.Run, cutoff) - target
		if values[i] <= 0 {
			values[i] = -1 / float64(run.Hits([]float64{target})[0])
		}
	}
	return values
}
