package kriging

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// With couplings c, the correlation is a product over the inputs,
//
//	ρ(x,x′) = Π (1 + cₐ·ρ(dₐ))/(1 + cₐ)
//
// where dₐ is the scaled distance along input a alone. Multiplied out, it has a term
// for each input, each pair of inputs, and so on (an ANOVA kernel). So what one input
// does by itself is learned from all points, however far apart in the others.

func (p *Process) checkCouplings(dimension int) error {
	if n := len(p.Couplings); n > 0 && (n != dimension || !number.AllFinite(p.Couplings) || slices.Min(p.Couplings) <= 0) {
		return fmt.Errorf("kriging: couplings %v must be %d positive finite numbers", p.Couplings, dimension)
	}
	return nil
}

// coupled reports whether the fit has couplings.
func (p *Process) coupled() bool { return len(p.couplings) > 0 }

// along sets squared to the squared distances along one input from point i of from
// to the last points of to.
func (f *frame) along(squared []float64, input int, from *placement, i int, to *placement) {
	if c := input - len(f.center); c >= 0 {
		own, others := from.choices.At(c, i), to.choices.Row(c)
		for j, other := range others[len(others)-len(squared):] {
			squared[j] = 0
			if other != own {
				squared[j] = f.choiceScale[c] * f.choiceScale[c]
			}
		}
		return
	}
	own, others := from.kernel.At(input, i), to.kernel.Row(input)
	for j, other := range others[len(others)-len(squared):] {
		squared[j] = (other - own) * (other - own)
	}
}

// couple sets dst to the correlations of the points of from, one in each row, with
// those of to. If they are the same, it sets only the upper triangle.
func (p *Process) couple(dst *linalg.Matrix, from, to *placement) {
	_, rows := from.kernel.Dims()
	_, cols := to.kernel.Dims()
	dst.Reset(rows, cols)
	scratch := make([]float64, cols)
	for i := range rows {
		row := dst.Row(i)
		if from == to {
			row = row[i:]
		}
		for j := range row {
			row[j] = 1
		}
		rho := scratch[:len(row)]
		for a, c := range p.couplings {
			p.frame.along(rho, a, from, i, to)
			p.kernel.correlate(rho)
			constant, varying := 1/(1+c), c/(1+c)
			for j, r := range rho {
				row[j] *= constant + varying*r
			}
		}
	}
}

// differentiateCoupled is the part of differentiate that depends on the kernel's form.
// With s = dₐ², a correlation changes with ln(length) by the factor c·(−2ρ′)·s/(1 + cρ),
// and with ln c by c·(ρ − 1)/((1 + c)(1 + cρ)).
func (p *Process) differentiateCoupled(dst *likelihoodGradient, q *precision) {
	n := p.Len()
	p.couple(&q.slopes, &p.points, &p.points)
	dst.Nugget = 0
	dst.Lengths = linalg.Zeros(dst.Lengths, max(len(p.Lengths), 1))
	dst.Couplings = linalg.Zeros(dst.Couplings, len(p.couplings))
	q.moments.Reset(3, n)
	for i := range n {
		dst.Nugget -= p.nugget * q.sensitivity.At(i, i) / 2
		correlations, weights := q.slopes.Row(i)[i:], q.sensitivity.Row(i)[i:]
		squared, rho, slope := q.moments.Row(0)[:n-i], q.moments.Row(1)[:n-i], q.moments.Row(2)[:n-i]
		for a, c := range p.couplings {
			p.frame.along(squared, a, &p.points, i, &p.points)
			copy(rho, squared)
			copy(slope, squared)
			p.kernel.correlate(rho)
			p.kernel.slope(slope)
			var byLength, byCoupling float64
			for j, s := range squared {
				weight := weights[j] * correlations[j] / (1 + c*rho[j])
				byLength += weight * slope[j] * s
				byCoupling += weight * (rho[j] - 1)
			}
			dst.Lengths[p.lengthOf(a)] -= c * byLength
			dst.Couplings[a] -= c / (1 + c) * byCoupling
		}
	}
}
