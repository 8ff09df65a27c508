package pal

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Basis is the evidence on which a claim of the default rule rests.
type Basis struct {
	// Measured rows have all their values, and the claim is a prediction about the Unmeasured ones.
	Measured, Unmeasured int
	// Of the Checked values, each predicted from the others, Inside lay in their 95 % interval.
	Checked, Inside int
	// Noise is, for each objective, the standard deviation among good rows of equal
	// features; 0 if no such rows differ.
	Noise []float64
	// HeavyTails says for each objective whether its errors are given the heaviest tails.
	HeavyTails []bool
}

func (c *coverage) basis() *Basis {
	b := &Basis{Measured: len(c.measured()), Unmeasured: len(c.left)}
	for _, m := range c.models {
		b.Noise, b.HeavyTails = append(b.Noise, m.noise*m.span), append(b.HeavyTails, m.tail == heaviestTail)
	}
	for _, m := range slices.Concat(c.models, c.gates) {
		reach := m.tail.reach() * m.inflation
		for i, residual := range m.residual {
			b.Checked++
			if math.Abs(residual) <= reach*m.deviation[i] {
				b.Inside++
			}
		}
	}
	return b
}

// Describe puts the basis in sentences, given the names of the objectives. It is empty for nil.
func (b *Basis) Describe(objectives []string) string {
	if b == nil {
		return ""
	}
	sentences := []string{
		fmt.Sprintf("This rests on models of %d measured rows, and holds if the other %d are no more surprising.", b.Measured, b.Unmeasured),
		fmt.Sprintf("Predicted from the rest, %d of %d measured values lay in their 95%% interval.", b.Inside, b.Checked),
	}
	for j, name := range objectives {
		if b.Noise[j] > 0 {
			sentences = append(sentences, fmt.Sprintf("Rows of equal design differ by about %.3g in %q, and each counts as measured.", b.Noise[j], name))
		}
		if b.HeavyTails[j] {
			sentences = append(sentences, fmt.Sprintf("Outliers are allowed for in %q.", name))
		}
	}
	return strings.Join(sentences, " ")
}
