package page

import (
	"math"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Contours returns the lines at which a function takes the levels, from its
// values z[i][j] at xs[i] and ys[j]. Cells with a value that is not finite stay
// empty. Unlike gonum's, it copes with those, and gives the same file each time.
func Contours(xs, ys []float64, z [][]float64, levels []float64) (lines Series) {
	type corner struct{ i, j int }
	for _, level := range levels {
		for i := range len(xs) - 1 {
			for j := range len(ys) - 1 {
				if !number.Finite(z[i][j] + z[i+1][j] + z[i+1][j+1] + z[i][j+1]) {
					continue
				}
				ring, crossings := [...]corner{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}, {i, j}}, 0
				for k, a := range ring[:4] {
					b := ring[k+1]
					if (z[a.i][a.j] < level) == (z[b.i][b.j] < level) {
						continue
					}
					share := (level - z[a.i][a.j]) / (z[b.i][b.j] - z[a.i][a.j])
					lines.X = append(lines.X, xs[a.i]+share*(xs[b.i]-xs[a.i]))
					lines.Y = append(lines.Y, ys[a.j]+share*(ys[b.j]-ys[a.j]))
					if crossings++; crossings%2 == 0 {
						lines.X, lines.Y = append(lines.X, math.NaN()), append(lines.Y, math.NaN())
					}
				}
			}
		}
	}
	return lines
}
