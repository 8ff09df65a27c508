package kriging

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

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
//
// But in a product, an input that matters interacts with all others that do. Solos m
// free it of that:
//
//	ρ(x,x′) = [Π (1 + cₐ·ρ(dₐ))/(1 + cₐ) + Σ mₐ·ρ(dₐ)]/(1 + Σ mₐ)

func (p *Process) checkCouplings(dimension int) error {
	if n := len(p.Couplings); n > 0 && (n != dimension || !number.AllFinite(p.Couplings) || slices.Min(p.Couplings) <= 0) {
		return fmt.Errorf("kriging: couplings %v must be %d positive finite numbers", p.Couplings, dimension)
	}
	if n := len(p.Solos); n > 0 && (n != len(p.Couplings) || !number.AllFinite(p.Solos) || slices.Min(p.Solos) <= 0) {
		return fmt.Errorf("kriging: solos %v must be a positive finite number for each of %d couplings", p.Solos, len(p.Couplings))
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
	scratch := make([]float64, 2*cols)
	for i := range rows {
		row := dst.Row(i)
		if from == to {
			row = row[i:]
		}
		rho, product := scratch[:len(row)], scratch[cols:][:len(row)]
		p.beginProduct(product)
		for a := range p.couplings {
			p.frame.along(rho, a, from, i, to)
			p.kernel.correlate(rho)
			p.takeIn(product, row, a, rho)
		}
		floats.Add(row, product)
	}
}

// productShare is the part of the variance that is not the solos'.
func (p *Process) productShare() float64 { return 1 / (1 + floats.Sum(p.solos)) }

func (p *Process) beginProduct(product []float64) {
	share := p.productShare()
	for j := range product {
		product[j] = share
	}
}

// takeIn joins the correlations along one input to the product and to the sum of the solos.
func (p *Process) takeIn(product, sum []float64, input int, rho []float64) {
	c := p.couplings[input]
	constant, varying := 1/(1+c), c/(1+c)
	for j, r := range rho {
		product[j] *= constant + varying*r
	}
	if len(p.solos) > 0 {
		floats.AddScaled(sum, p.solos[input]*p.productShare(), rho)
	}
}

// differentiateCoupled is the part of differentiate that depends on the kernel's form.
// With s = dₐ², the product changes with ln(length) by the factor c·(−2ρ′)·s/(1 + cρ),
// and with ln c by c·(ρ − 1)/((1 + c)(1 + cρ)). With w = m/(1 + Σm), a solo adds
// w·(−2ρ′)·s to the first, and a correlation k changes with ln m by w·(ρ − k).
func (p *Process) differentiateCoupled(dst *likelihoodGradient, q *precision) {
	n, inputs, share := p.Len(), len(p.couplings), p.productShare()
	dst.Nugget = 0
	dst.Lengths = linalg.Zeros(dst.Lengths, max(len(p.Lengths), 1))
	dst.Couplings = linalg.Zeros(dst.Couplings, inputs)
	dst.Solos = linalg.Zeros(dst.Solos, len(p.solos))
	rhos, stretches := &q.slopes, &q.metric // ρ and (−2ρ′)·s, one row for each input
	rhos.Reset(inputs, n)
	stretches.Reset(inputs, n)
	q.moments.Reset(2, n)
	for i := range n {
		dst.Nugget -= p.nugget * q.sensitivity.At(i, i) / 2
		weights, product, sum := q.sensitivity.Row(i)[i:], q.moments.Row(0)[:n-i], q.moments.Row(1)[:n-i]
		p.beginProduct(product)
		clear(sum)
		for a := range inputs {
			rho, stretch := rhos.Row(a)[:n-i], stretches.Row(a)[:n-i]
			p.frame.along(rho, a, &p.points, i, &p.points)
			copy(stretch, rho)
			p.kernel.slope(stretch)
			floats.Mul(stretch, rho)
			p.kernel.correlate(rho)
			p.takeIn(product, sum, a, rho)
		}
		byAll := floats.Dot(weights, product) + floats.Dot(weights, sum)
		for a, c := range p.couplings {
			rho, stretch := rhos.Row(a)[:n-i], stretches.Row(a)[:n-i]
			var byLength, byCoupling float64
			for j, r := range rho {
				weight := weights[j] * product[j] / (1 + c*r)
				byLength += weight * stretch[j]
				byCoupling += weight * (r - 1)
			}
			dst.Lengths[p.lengthOf(a)] -= c * byLength
			dst.Couplings[a] -= c / (1 + c) * byCoupling
			if len(p.solos) > 0 {
				dst.Lengths[p.lengthOf(a)] -= p.solos[a] * share * floats.Dot(weights, stretch)
				dst.Solos[a] -= p.solos[a] * share * (floats.Dot(weights, rho) - byAll)
			}
		}
	}
}
