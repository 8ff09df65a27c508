package report

import (
	"cmp"
	"embed"
	"encoding/csv"
	"slices"
	"strconv"
	"sync"

	"github.com/sapeo-go/sapeo/bbob"
)

//go:embed published/*.csv
var publishedFiles embed.FS

var (
	// budgets are the columns of fractions.csv, in evaluations per dimension.
	budgets = []int{10, 25, 50, 100, 250, 1000}
	// tableTargets are the columns of ert.csv.
	tableTargets = []float64{10, 1, 1e-1, 1e-2, 1e-3, 1e-5, 1e-7}

	// usualCurves are the best general optimiser and the envelope of all.
	usualCurves = map[bbob.Suite][]string{
		bbob.Single:       {"lq-CMA-ES (Hansen 2019)", "highest published"},
		bbob.Biobjective:  {"HMO-CMA-ES (Loshchilov 2016)", "highest published"},
		bbob.Noisy:        {"IPOPsaACM (Loshchilov 2012)", "highest published"},
		bbob.MixedInteger: {"CMA-ES-pycma (Tusar 2019)", "highest published"},
		bbob.LargeScale:   {"CMA (Varelas 2019)", "highest published"},
	}
	usualRuntimes = map[bbob.Suite][]string{
		bbob.Single:      {"lq-CMA-ES (Hansen 2019)", "best 2009"},
		bbob.Biobjective: {"HMO-CMA-ES (Loshchilov 2016)", "best 2016"},
	}

	publishedFractions = sync.OnceValue(func() map[publication][]float64 { return readPublished("fractions.csv", len(budgets)) })
	publishedRuntimes  = sync.OnceValue(func() map[publication][]float64 { return readPublished("ert.csv", len(tableTargets)) })
)

// publication names a row of published figures. Function 0 is the whole suite.
type publication struct {
	suite               bbob.Suite
	algorithm           string
	dimension, function int
}

// readPublished parses an embedded table whose last columns hold the figures,
// with NaN for blanks. Tests compare every one with its source.
func readPublished(name string, figures int) map[publication][]float64 {
	file, _ := publishedFiles.Open("published/" + name)
	records, _ := csv.NewReader(file).ReadAll()
	rows := map[publication][]float64{}
	for _, record := range records[1:] {
		numbers := make([]float64, len(record)-2)
		for i, cell := range record[2:] {
			numbers[i], _ = strconv.ParseFloat(cmp.Or(cell, "NaN"), 64)
		}
		key := publication{suite: bbob.Suite(record[0]), algorithm: record[1], dimension: int(numbers[0])}
		if len(numbers) > figures+1 {
			key.function = int(numbers[1])
		}
		rows[key] = numbers[len(numbers)-figures:]
	}
	return rows
}

func publishedNames(suite bbob.Suite) []string {
	var names []string
	for key := range publishedFractions() {
		if key.suite == suite {
			names = append(names, key.algorithm)
		}
	}
	return distinct(names)
}

func (r *Report) publishedDimensions(name string) (dimensions []int) {
	for key := range publishedFractions() {
		if key.algorithm == name && slices.ContainsFunc(r.suites, func(s *suite) bool { return s.name == key.suite }) {
			dimensions = append(dimensions, key.dimension)
		}
	}
	return dimensions
}

// publishedCurve returns a published algorithm's fraction at each of the
// budgets. It is nil unless our runs cover the whole suite, as that curve does.
func (s *suite) publishedCurve(name string, d *dimension) []float64 {
	if len(d.common) != s.name.Functions() || s.hasEntrant(name) {
		return nil
	}
	return publishedFractions()[publication{s.name, name, d.size, 0}]
}

// curvesShown names the published curves to show beside ours.
func (s *suite) curvesShown(versus []string) []string {
	if chosen := slices.DeleteFunc(slices.Clone(versus), s.hasEntrant); len(chosen) > 0 {
		return chosen
	}
	return usualCurves[s.name]
}

func (s *suite) hasEntrant(name string) bool { return slices.Contains(names(s.entrants), name) }

func (s *suite) hasCurve(name string) bool {
	return s.hasEntrant(name) || slices.ContainsFunc(s.dimensions, func(d *dimension) bool { return s.publishedCurve(name, d) != nil })
}
