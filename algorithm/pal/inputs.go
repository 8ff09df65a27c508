package pal

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	// maxInputs bounds the coordinates of a design, a text column having one per level.
	maxInputs = 256
	// A column with more distinct values than maxSteps counts as continuous.
	maxSteps = 64
	// textWeight is how many numeric columns set two random rows as far apart as a text
	// column can, however many levels it has.
	textWeight = 4
	// chunkRows is how many rows are encoded at once, which bounds the memory.
	chunkRows = 4096
)

// quantize rounds a value of order 1 so that the last bits, which shifting or
// rescaling a column disturbs, cannot reach a decision.
func quantize(v float64) float64 { return math.RoundToEven(v*0x1p24) * 0x1p-24 }

// inputs turns rows into the points that the models see.
type inputs struct {
	columns []inputColumn
	dim     int
}

type inputColumn struct {
	values []float64
	levels int // of a one-hot column; 0 for a column of one coordinate
}

func newInputs(features []table.Feature, rows int, raw bool) (*inputs, error) {
	in := new(inputs)
	for _, feature := range features {
		if err := checkFeature(feature, rows); err != nil {
			return nil, err
		}
		column := inputColumn{values: feature.Values}
		switch {
		case len(feature.Levels) > 2:
			column.levels = len(feature.Levels)
		case !raw:
			column.values = evenlySpread(feature.Values)
			if column.values == nil {
				continue
			}
		}
		in.columns = append(in.columns, column)
		in.dim += max(1, column.levels)
	}
	if in.dim > maxInputs {
		return nil, fmt.Errorf("the features make %d inputs, counting each text as one, and the limit is %d", in.dim, maxInputs)
	}
	if in.dim == 0 { // all designs are equal, and differ by noise alone
		in.columns, in.dim = []inputColumn{{values: make([]float64, rows)}}, 1
	}
	return in, nil
}

func checkFeature(feature table.Feature, rows int) error {
	if len(feature.Values) != rows {
		return fmt.Errorf("feature %q has %d values for %d rows", feature.Name, len(feature.Values), rows)
	}
	for row, v := range feature.Values {
		if !number.Finite(v) || feature.Levels != nil && (v < 0 || v >= float64(len(feature.Levels)) || v != math.Trunc(v)) {
			return fmt.Errorf("feature %q cannot be %v, as in row %d", feature.Name, v, row+1)
		}
	}
	return nil
}

// evenlySpread maps a column onto [0, 1] so that settings such as 1, 2, 4, 8 are
// equally far apart. It returns nil for a constant column.
func evenlySpread(values []float64) []float64 {
	knots := knotsOf(values)
	if len(knots) < 2 {
		return nil
	}
	return list.Map(values, func(v float64) float64 {
		i := floats.Count(func(knot float64) bool { return knot <= v }, knots[1:len(knots)-1])
		return quantize((float64(i) + (v-knots[i])/(knots[i+1]-knots[i])) / float64(len(knots)-1))
	})
}

// knotsOf returns the distinct values of a column of settings, or the quartiles
// of a continuous one, whose exact ranks would make a smooth objective rough.
func knotsOf(values []float64) (knots []float64) {
	for row := 0; row < len(values) && len(knots) <= maxSteps; row++ {
		if i, found := slices.BinarySearch(knots, values[row]); !found {
			knots = slices.Insert(knots, i, values[row])
		}
	}
	if len(knots) <= maxSteps {
		return knots
	}
	var sample []float64
	for row := 0; row < len(values); row += 1 + len(values)/chunkRows {
		sample = append(sample, values[row])
	}
	slices.Sort(sample)
	n := len(sample)
	return slices.Compact([]float64{slices.Min(values), sample[n/4], sample[n/2], sample[3*n/4], slices.Max(values)})
}

// points returns the coordinates of the rows, reusing those that an earlier
// call returned in dst. Any two levels of a text column are 1 apart.
func (in *inputs) points(dst [][]float64, rows []int) [][]float64 {
	if cap(dst) < len(rows) {
		dst = slices.AppendSeq(make([][]float64, 0, len(rows)), slices.Chunk(make([]float64, len(rows)*in.dim), in.dim))
	}
	dst = dst[:len(rows)]
	at := 0
	for _, column := range in.columns {
		for i, row := range rows {
			if column.levels == 0 {
				dst[i][at] = column.values[row]
				continue
			}
			clear(dst[i][at : at+column.levels])
			dst[i][at+int(column.values[row])] = math.Sqrt2 / 2
		}
		at += max(1, column.levels)
	}
	return dst
}

// extent returns a measure of the distances between rows, which is 1 for one numeric column.
func (in *inputs) extent() float64 {
	weight := 0
	for _, column := range in.columns {
		weight += min(max(1, column.levels), textWeight)
	}
	return math.Sqrt(float64(weight))
}

// poolLevels returns lengths, tuned on the given rows, by which a level that those rows
// seldom or never have differs about as much as the others of its column did.
// Tuning leaves its length at the prior, which would take it for an ordinary level untried.
func (in *inputs) poolLevels(lengths []float64, rows []int) []float64 {
	lengths = slices.Clone(lengths)
	at := 0
	for _, column := range in.columns {
		if column.levels > 0 {
			tries := make([]float64, column.levels)
			for _, row := range rows {
				tries[int(column.values[row])]++
			}
			pool(lengths[at:at+column.levels], tries)
		}
		at += max(1, column.levels)
	}
	return lengths
}

// pool raises each relevance, 1/length², towards the mean of the tried levels, which counts as one try.
func pool(lengths, tries []float64) {
	relevances := list.Map(lengths, func(length float64) float64 { return 1 / (length * length) })
	isTried := list.Map(tries, func(n float64) float64 { return min(n, 1) })
	mean := stat.Mean(relevances, isTried)
	for level, own := range relevances {
		lengths[level] = 1 / math.Sqrt(own+max(mean-own, 0)/(1+tries[level]))
	}
}

// inChunks calls visit with the points of rows[from:], a few thousand at a time.
func (in *inputs) inChunks(rows []int, visit func(from int, points [][]float64)) {
	var points [][]float64
	for from := 0; from < len(rows); from += chunkRows {
		points = in.points(points, rows[from:min(from+chunkRows, len(rows))])
		visit(from, points)
	}
}
