package surrogate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/archive"
)

// Constant is the constant-uncertainty model of the SAPEO report's appendix B.3
// (Volz, 2017): every prediction is the true value plus an error, with an
// interval of fixed half-width. It needs the true function, so it is an oracle
// for experiments on the theory and saves nothing in practice.
type Constant struct {
	// Truth returns the outputs at a point, given in the model's coordinates. It is required.
	Truth func(x []float64) []float64
	// HalfWidth is z·SD of every prediction. Zero predicts the truth.
	HalfWidth float64
	// Z must be that of the relations. Zero means 1.96, for α = 0.05.
	Z float64
	// Error draws the error of one output at x, in half-widths. Its generator
	// depends only on Seed and x, so a point's prediction never changes. Nil
	// means uniform on [−1, 1].
	Error func(random *rand.Rand, x []float64, output int) float64
	// Seed determines the errors. Zero is as good as any other.
	Seed uint64
}

// Validate reports options that are missing or out of range.
func (c *Constant) Validate() error {
	if c.Truth == nil || !(c.HalfWidth >= 0 && c.Z >= 0) {
		return fmt.Errorf("the oracle needs the true function, and neither half-width %v nor z = %v can be negative", c.HalfWidth, c.Z)
	}
	return nil
}

// Fit implements [Model]. It ignores the measurements.
func (c *Constant) Fit(*archive.Archive, Region) (Posterior, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	posterior := &constantPosterior{Constant: *c}
	posterior.random = rand.New(&posterior.source)
	if c.Error == nil {
		posterior.Error = func(random *rand.Rand, _ []float64, _ int) float64 { return 2*random.Float64() - 1 }
	}
	return posterior, nil
}

type constantPosterior struct {
	Constant
	source rand.PCG
	random *rand.Rand
}

func (c *constantPosterior) Predict(dst *Prediction, points [][]float64, _ Detail) {
	dst.Resize(0, 0)
	for j, x := range points {
		truth := c.Truth(x)
		dst.Resize(len(truth), len(points))
		c.source.Seed(c.Seed, 0)
		for _, v := range x {
			c.source.Seed(c.source.Uint64(), math.Float64bits(v))
		}
		for output, y := range truth {
			dst.Mean[output][j] = y + c.HalfWidth*c.Error(c.random, x, output)
			dst.SD[output][j] = c.HalfWidth / cmp.Or(c.Z, defaultZ)
		}
	}
}

func (*constantPosterior) Condition(_, _ []float64) error { return nil }

func (*constantPosterior) Scale(int) Scale { return Identity{} }
