package expression

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A condition that can be read can be asked anything, also where a variable is absent.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"a + 2 * b == 0.5", "0 < a < b <= 2e-1", "`flow rate` % 2 == -1^2", `size in [16] or solvent not in ["oil"]`,
		"not (solvent == rinse and stir)", "!(max(a, b) > sqrt(abs(-4)) || log(a) != 1) && true",
	} {
		f.Add(text, 0.1, 0.2, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, a, b float64, absent uint8) {
		c, err := Parse(text, variables)
		if err != nil {
			return
		}
		x := append([]float64{a, b}, point[2:]...)
		if int(absent) < len(x) {
			x[absent] = math.NaN()
		}
		holds := c.Holds(x, Tolerance)
		isBroken := func(clause *Condition) bool { return !clause.Holds(x, Tolerance) }
		require.Equal(t, holds, !slices.ContainsFunc(c.Clauses(), isBroken))
		require.True(t, holds || !c.Demanding().Holds(x, Tolerance))
		require.False(t, math.IsNaN(c.Margin(x)))
		require.True(t, c.Linear(len(x)) == nil || c.IsEquality())
		for i := range x {
			if !slices.Contains(c.Variables(), i) {
				x[i] = 0
			}
		}
		require.Equal(t, holds, c.Holds(x, Tolerance), "a variable that is not named matters")
	})
}
