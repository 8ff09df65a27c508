package engineering

import (
	"math"

	"github.com/sapeo-go/sapeo/problems"
)

// ThreeBarTruss minimises the volume of a truss under three stress limits.
func ThreeBarTruss() Design {
	return Design{
		Name:  "three-bar-truss",
		Space: problems.Space{between("outer area", 0, 1), between("middle area", 0, 1)},
		Best:  263.89584, Solution: []float64{0.78867514, 0.40824829},
		evaluate: func(x []float64) (float64, []float64) {
			const load, limit = 2, 2
			a, b := x[0], x[1]
			stiffness := math.Sqrt2*a*a + 2*a*b
			return 100 * (2*math.Sqrt2*a + b), []float64{
				load*(math.Sqrt2*a+b)/stiffness - limit,
				load*b/stiffness - limit,
				load/(a+math.Sqrt2*b) - limit,
			}
		},
	}
}

// Spring minimises the weight of a tension spring under limits on deflection,
// shear stress, surge frequency and diameter.
func Spring() Design {
	return Design{
		Name:  "spring",
		Space: problems.Space{between("wire diameter", 0.05, 2), between("coil diameter", 0.25, 1.3), between("coils", 2, 15)},
		Best:  0.012665233, Solution: []float64{0.051689061, 0.356717736, 11.288966},
		evaluate: func(x []float64) (float64, []float64) {
			wire, coil, n := x[0], x[1], x[2]
			return (n + 2) * coil * wire * wire, []float64{
				1 - cube(coil)*n/(71785*square(square(wire))),
				(4*coil*coil-wire*coil)/(12566*cube(wire)*(coil-wire)) + 1/(5108*wire*wire) - 1,
				1 - 140.45*wire/(coil*coil*n),
				(wire+coil)/1.5 - 1,
			}
		},
	}
}

// The load on a welded beam, in pounds, and its overhang, in inches.
const beamLoad, overhang = 6000.0, 14.0

// weldShear is the stress in a weld of the given throat area and polar moment,
// whose farthest point lies half its length along and reach across from its centre.
func weldShear(area, polarMoment, length, reach float64) float64 {
	radius := math.Hypot(length/2, reach)
	direct, torsional := beamLoad/area, beamLoad*(overhang+length/2)*radius/polarMoment
	return math.Sqrt(direct*direct + direct*torsional*length/radius + torsional*torsional)
}

// bar returns the bending stress, deflection and buckling load of a welded bar.
func bar(height, width, young, shear float64) (stress, deflection, buckling float64) {
	return 6 * beamLoad * overhang / (width * height * height),
		4 * beamLoad * cube(overhang) / (young * cube(height) * width),
		4.013 * height * cube(width) / (6 * overhang * overhang) * (1 - height/(2*overhang)*math.Sqrt(young/(4*shear)))
}

// WeldedBeam minimises the cost of a welded cantilever under limits on
// stresses, deflection and buckling.
func WeldedBeam() Design {
	return Design{
		Name: "welded-beam",
		Space: problems.Space{
			between("weld size", 0.1, 2), between("weld length", 0.1, 10), between("height", 0.1, 10), between("width", 0.1, 2),
		},
		Best: 1.7248523, Solution: []float64{0.20572964, 3.47048867, 9.03662391, 0.20572964},
		evaluate: func(x []float64) (float64, []float64) {
			const young, shear = 30e6, 12e6
			h, l, t, b := x[0], x[1], x[2], x[3]
			area, steel := math.Sqrt2*h*l, 0.04811*t*b*(overhang+l)
			stress, deflection, buckling := bar(t, b, young, shear)
			return 1.10471*h*h*l + steel, []float64{
				weldShear(area, 2*area*(l*l/12+square(h+t)/4), l, (h+t)/2) - 13600,
				stress - 30000,
				h - b,
				0.10471*h*h + steel - 5,
				0.125 - h,
				deflection - 0.25,
				beamLoad - young*buckling,
			}
		},
	}
}

// Himmelblau is his process design problem, also known as G04.
func Himmelblau() Design {
	return Design{
		Name:  "himmelblau",
		Space: problems.Box([]float64{78, 33, 27, 27, 27}, []float64{102, 45, 45, 45, 45}),
		Best:  -30665.539, Solution: []float64{78, 33, 29.99525603, 45, 36.77581291},
		evaluate: func(x []float64) (float64, []float64) {
			u := 85.334407 + 0.0056858*x[1]*x[4] + 0.0006262*x[0]*x[3] - 0.0022053*x[2]*x[4]
			v := 80.51249 + 0.0071317*x[1]*x[4] + 0.0029955*x[0]*x[1] + 0.0021813*x[2]*x[2]
			w := 9.300961 + 0.0047026*x[2]*x[4] + 0.0012547*x[0]*x[2] + 0.0019085*x[2]*x[3]
			return 5.3578547*x[2]*x[2] + 0.8356891*x[0]*x[4] + 37.293239*x[0] - 40792.141,
				[]float64{-u, u - 92, 90 - v, v - 110, 20 - w, w - 25}
		},
	}
}
