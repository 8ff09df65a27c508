package engineering

import (
	"math"

	"github.com/sapeo-go/sapeo/problems"
)

// TubularColumn minimises the cost of a column that must neither yield nor buckle.
func TubularColumn() Design {
	return Design{
		Name:  "tubular-column",
		Space: problems.Space{between("diameter", 2, 14), between("thickness", 0.2, 0.8)},
		Best:  26.499497, Solution: []float64{5.45115623, 0.29196548},
		evaluate: func(x []float64) (float64, []float64) {
			const load, strength, young, length = 2500.0, 500.0, 0.85e6, 250.0
			d, t := x[0], x[1]
			return 9.8*d*t + 2*d, []float64{
				load/(math.Pi*d*t*strength) - 1,
				8*load*length*length/(cube(math.Pi)*young*d*t*(d*d+t*t)) - 1,
			}
		},
	}
}

// IBeam minimises the deflection of an I-beam under limits on area and stress.
func IBeam() Design {
	return Design{
		Name:  "i-beam",
		Space: problems.Space{between("height", 10, 80), between("width", 10, 50), between("web", 0.9, 5), between("flange", 0.9, 5)},
		Best:  0.013074119, Solution: []float64{80, 50, 0.9, 2.32179226},
		evaluate: func(x []float64) (float64, []float64) {
			h, b, web, flange := x[0], x[1], x[2], x[3]
			inner := h - 2*flange
			upright := web*cube(inner) + 2*b*flange*(4*flange*flange+3*h*inner)
			sideways := inner*cube(web) + 2*flange*cube(b)
			return 60000 / upright, []float64{2*b*flange + web*inner - 300, 180000*h/upright + 15000*b/sideways - 6}
		},
	}
}

// Bulkhead minimises the weight of a tanker's corrugated bulkhead.
func Bulkhead() Design {
	return Design{
		Name:  "bulkhead",
		Space: problems.Space{between("width", 0, 100), between("depth", 0, 100), between("length", 0, 100), between("thickness", 0, 5)},
		Best:  6.842958, Solution: []float64{57.69230769, 34.14762035, 57.69230769, 1.05},
		evaluate: func(x []float64) (float64, []float64) {
			b, h, l, t := x[0], x[1], x[2], x[3]
			pitch := b + math.Sqrt(math.Abs(l*l-h*h))
			return 5.885 * t * (b + l) / pitch, []float64{
				8.94*pitch - t*h*(0.4*b+l/6),
				2.2*math.Pow(8.94*pitch, 4.0/3) - t*h*h*(0.2*b+l/12),
				0.0156*b + 0.15 - t,
				0.0156*l + 0.15 - t,
				1.05 - t,
				h - l,
			}
		},
	}
}

// HollowCantilever minimises the weight of five square tubes under a limit on deflection.
func HollowCantilever() Design {
	return Design{
		Name:  "hollow-cantilever",
		Space: problems.Cube(5, 0.01, 100),
		Best:  1.3399564, Solution: []float64{6.0160159, 5.3091739, 4.4943296, 3.5014750, 2.1526653},
		evaluate: func(x []float64) (weight float64, constraints []float64) {
			deflection := 0.0
			for i, share := range []float64{61, 37, 19, 7, 1} {
				weight, deflection = weight+0.0624*x[i], deflection+share/cube(x[i])
			}
			return weight, []float64{deflection - 1}
		},
	}
}
