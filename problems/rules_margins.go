package problems

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Margins appends to dst numbers that are at most 0 where the rules hold, for a
// solver: they are as smooth in u as the rules, and go on between whole numbers and
// beyond the cube. An equality gives two. Their count does not depend on u.
func (d Domain) Margins(dst, u []float64) []float64 {
	if d.rules == nil || d.rules.clauses == nil {
		return dst
	}
	first := len(dst)
	dst = d.margins(dst, u)
	for k, kind := range d.rules.marginKinds() {
		switch margin := dst[first+k]; {
		case math.IsInf(margin, 0):
			dst[first+k] = math.Copysign(1, margin)
			if kind == onTheLimit {
				dst = append(dst, dst[first+k])
			}
		case kind == onTheLimit:
			dst = append(dst, -margin)
		}
	}
	return dst
}

// marginKind says where a repair aims.
type marginKind int

const (
	clearOfTheLimit marginKind = iota // an inequality, which may be strict
	upToTheLimit                      // a bound of a derived variable
	onTheLimit                        // an equality
)

func (r *rules) marginKinds() []marginKind {
	kinds := slices.Repeat([]marginKind{upToTheLimit}, 2*len(r.derived))
	for _, c := range r.clauses {
		switch {
		case c.solved:
		case c.IsEquality():
			kinds = append(kinds, onTheLimit)
		default:
			kinds = append(kinds, clearOfTheLimit)
		}
	}
	return kinds
}

// margins appends one number for each of the marginKinds.
func (d Domain) margins(dst, u []float64) []float64 {
	return d.rules.margins(dst, d.relaxed(u), nil, 0)
}

// relaxed is [Domain.Decode] without regard to bounds, steps and derived variables. Absent ones are NaN.
func (d Domain) relaxed(u []float64) []float64 {
	x := slices.Clone(d.least)
	for i := range d.Axes {
		if a := &d.Axes[i]; a.index >= 0 {
			x[a.index] = a.relaxed(u[i])
		}
	}
	if d.rules.conditionals != nil {
		for _, i := range d.Absent(d.Decode(u)) {
			x[i] = math.NaN()
		}
	}
	return x
}

// margins appends those of a relaxed point, whose derived variables it sets. Unless before
// is nil, it holds the margins from before one variable moved, and dst is empty.
func (r *rules) margins(dst, x, before []float64, moved int) []float64 {
	for k := range r.derived {
		v := &r.derived[k]
		x[v.index] = v.needed(x)
		dst = append(dst, v.Min-x[v.index], x[v.index]-v.Max)
	}
	for k := range r.clauses {
		switch c := &r.clauses[k]; {
		case c.solved:
		case before == nil || c.follows[moved]:
			dst = append(dst, c.Margin(x))
		default:
			dst = append(dst, before[len(dst)])
		}
	}
	return dst
}

// relaxed returns the variable's value at u, without regard to bounds and steps.
func (a *Axis) relaxed(u float64) float64 {
	if a.Kind == Categorical {
		return a.decode(u)
	}
	x := a.unscale(u)
	if a.stepped != nil {
		return a.stepped.Min + x*a.stepped.Step
	}
	return x
}

// project moves the free axes of point onto the rules that it breaks, by the shortest
// steps of Newton's method, and reports whether it is then allowed.
func (d Domain) project(point []float64, free []int) bool {
	const mostSteps, shortestStep = 30, 1e-15
	kinds := d.rules.marginKinds()
	for range mostSteps {
		if d.Allows(point) {
			return true
		}
		normals, gaps := d.linearize(point, free, kinds)
		if len(gaps) == 0 {
			return false
		}
		moved := 0.0
		for a, change := range d.stepWithin(point, free, normals, gaps) {
			axis, before := &d.Axes[free[a]], point[free[a]]
			point[free[a]] = min(max(before+change, axis.Snap(0)), axis.Snap(1))
			moved = max(moved, math.Abs(point[free[a]]-before))
		}
		if moved < shortestStep {
			break
		}
	}
	return d.Allows(point)
}

// linearize returns the unit normals of the limits that point is on or beyond, and
// how far it must go along each. There are none if a broken rule has no slope.
func (d Domain) linearize(point []float64, free []int, kinds []marginKind) (normals [][]float64, gaps []float64) {
	const probe, clearance, touching = 1e-7, 1e-10, 1e-9 // in the cube
	x := d.relaxed(point)
	margins := d.rules.margins(nil, x, nil, 0)
	if len(free) == 0 || slices.Contains(margins, math.Inf(1)) {
		return nil, nil
	}
	slopes := make([]float64, len(margins)*len(free))
	var beside []float64
	for a, i := range free {
		axis, u := &d.Axes[i], point[i]
		step := math.Copysign(probe, 0.5-u)
		if d.rules.conditionals == nil {
			x[axis.index] = axis.relaxed(u + step)
			beside = d.rules.margins(beside[:0], x, margins, axis.index)
			x[axis.index] = axis.relaxed(u)
		} else {
			point[i] += step
			beside = d.margins(beside[:0], point)
			point[i] = u
		}
		for k, margin := range margins {
			if slope := (beside[k] - margin) / step; math.Abs(slope) < math.Inf(1) {
				slopes[k*len(free)+a] = slope
			}
		}
	}
	for k, margin := range margins {
		normal := slopes[k*len(free) : (k+1)*len(free)]
		length := floats.Norm(normal, 2)
		if length == 0 || kinds[k] != onTheLimit && margin < -touching*length {
			continue
		}
		floats.Scale(1/length, normal)
		gap := -margin / length
		if kinds[k] == clearOfTheLimit {
			gap -= clearance
		}
		normals, gaps = append(normals, normal), append(gaps, gap)
	}
	return normals, gaps
}

// stepWithin returns the shortest step that closes the gaps, and keeps to the bounds
// that point is on. It uses up the normals.
func (d Domain) stepWithin(point []float64, free []int, normals [][]float64, gaps []float64) []float64 {
	for {
		step, blocked := shortestStep(normals, gaps), false
		for a, i := range free {
			if step[a] < 0 && point[i] <= d.Axes[i].Snap(0) || step[a] > 0 && point[i] >= d.Axes[i].Snap(1) {
				blocked = true
				for _, normal := range normals {
					normal[a] = 0
				}
			}
		}
		if !blocked {
			return step
		}
	}
}

// shortestStep solves normals·step = gaps, as nearly as it can.
func shortestStep(normals [][]float64, gaps []float64) []float64 {
	const damping = 1e-10 // for normals that depend on each other
	var gram linalg.Cholesky
	var forces linalg.Matrix
	gram.Reset(len(gaps), len(gaps))
	for k, normal := range normals {
		for l, other := range normals {
			gram.Set(k, l, floats.Dot(normal, other))
		}
		gram.Row(k)[k] += damping
	}
	forces.Reset(len(gaps), 1)
	forces.SetColumn(0, gaps)
	gram.Factorize(damping / 2)
	gram.Solve(&forces)
	step := make([]float64, len(normals[0]))
	for k, normal := range normals {
		floats.AddScaled(step, forces.At(k, 0), normal)
	}
	return step
}
