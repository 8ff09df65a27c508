package engineering

import (
	"math"

	"github.com/sapeo-go/sapeo/problems"
)

// PressureVessel minimises the cost of a tank whose plates come in sixteenths of an inch.
func PressureVessel() Design {
	return Design{
		Name: "pressure-vessel",
		Space: problems.Space{
			whole("shell sixteenths", 1, 99), whole("head sixteenths", 1, 99), between("radius", 10, 200), between("length", 10, 200),
		},
		Best: 6059.7143, Solution: []float64{13, 7, 42.098445595, 176.63659585},
		evaluate: func(x []float64) (float64, []float64) {
			shell, head, r, l := x[0]/16, x[1]/16, x[2], x[3]
			return 0.6224*shell*r*l + 1.7781*head*r*r + 3.1661*shell*shell*l + 19.84*shell*shell*r, []float64{
				0.0193*r - shell,
				0.00954*r - head,
				1296000 - math.Pi*r*r*(l+4*r/3),
				l - 240,
			}
		},
	}
}

// SpeedReducer minimises the weight of Golinski's gearbox under eleven limits.
func SpeedReducer() Design {
	return Design{
		Name: "speed-reducer",
		Space: problems.Space{
			between("face width", 2.6, 3.6), between("module", 0.7, 0.8), whole("teeth", 17, 28),
			between("shaft 1 length", 7.3, 8.3), between("shaft 2 length", 7.3, 8.3),
			between("shaft 1 diameter", 2.9, 3.9), between("shaft 2 diameter", 5, 5.5),
		},
		Best: 2994.4711, Solution: []float64{3.5, 0.7, 17, 7.3, 7.71531992, 3.35021467, 5.28665447},
		evaluate: func(x []float64) (float64, []float64) {
			b, m, z, l1, l2, d1, d2 := x[0], x[1], x[2], x[3], x[4], x[5], x[6]
			weight := 0.7854*b*m*m*(3.3333*z*z+14.9334*z-43.0934) - 1.508*b*(d1*d1+d2*d2) +
				7.4777*(cube(d1)+cube(d2)) + 0.7854*(l1*d1*d1+l2*d2*d2)
			return weight, []float64{
				27/(b*m*m*z) - 1,
				397.5/(b*m*m*z*z) - 1,
				1.93*cube(l1)/(m*z*square(d1*d1)) - 1,
				1.93*cube(l2)/(m*z*square(d2*d2)) - 1,
				math.Sqrt(square(745*l1/(m*z))+16.9e6)/(110*cube(d1)) - 1,
				math.Sqrt(square(745*l2/(m*z))+157.5e6)/(85*cube(d2)) - 1,
				m*z/40 - 1,
				5*m/b - 1,
				b/(12*m) - 1,
				(1.5*d1+1.9)/l1 - 1,
				(1.1*d2+1.9)/l2 - 1,
			}
		},
	}
}

// CoilSpring minimises the volume of Sandgren's compression spring, made of stock wire.
func CoilSpring() Design {
	wires := []float64{
		0.009, 0.0095, 0.0104, 0.0118, 0.0128, 0.0132, 0.014, 0.015, 0.0162, 0.0173, 0.018, 0.02, 0.023, 0.025,
		0.028, 0.032, 0.035, 0.041, 0.047, 0.054, 0.063, 0.072, 0.08, 0.092, 0.105, 0.12, 0.135, 0.148,
		0.162, 0.177, 0.192, 0.207, 0.225, 0.244, 0.263, 0.283, 0.307, 0.331, 0.362, 0.394, 0.4375, 0.5,
	}
	return Design{
		Name:  "coil-spring",
		Space: problems.Space{whole("coils", 1, 70), between("coil diameter", 0.6, 3), oneOf("wire", wires)},
		Best:  2.6585592, Solution: []float64{9, 1.22304101, 35},
		evaluate: func(x []float64) (float64, []float64) {
			const load, preload = 1000.0, 300.0
			n, coil, wire := x[0], x[1], wires[int(x[2])]
			index, stiffness := coil/wire, 11.5e6*square(wire*wire)/(8*n*cube(coil))
			wahl := (4*index-1)/(4*index-4) + 0.615/index
			return square(math.Pi*wire) * coil * (n + 2) / 4, []float64{
				8*wahl*load*coil/(math.Pi*cube(wire)) - 189000,
				load/stiffness + 1.05*(n+2)*wire - 14,
				0.2 - wire,
				3 - index,
				preload/stiffness - 6,
				1.25 - (load-preload)/stiffness,
			}
		},
	}
}

// ConcreteBeam minimises the cost of a reinforced beam with stock bars.
func ConcreteBeam() Design {
	areas := []float64{6, 6.16, 6.32, 6.6, 7, 7.11, 7.2, 7.8, 7.9, 8, 8.4}
	return Design{
		Name:  "concrete-beam",
		Space: problems.Space{oneOf("bars", areas), whole("depth", 28, 40), between("width", 5, 10)},
		Best:  359.208, Solution: []float64{2, 34, 8.5},
		evaluate: func(x []float64) (float64, []float64) {
			area, depth, width := areas[int(x[0])], x[1], x[2]
			return 29.4*area + 0.6*depth*width, []float64{depth/width - 4, 180 + 7.375*area*area/width - area*depth}
		},
	}
}

// SteppedCantilever minimises the volume of a beam of five segments, the first
// three in stock sizes, under limits on stress, slenderness and deflection.
func SteppedCantilever() Design {
	widths, heights := []float64{2.4, 2.6, 2.8, 3.1}, []float64{45, 50, 55, 60}
	return Design{
		Name: "stepped-cantilever",
		Space: problems.Space{
			whole("width 1", 1, 5), whole("height 1", 30, 65), oneOf("width 2", widths), oneOf("height 2", heights),
			oneOf("width 3", widths), oneOf("height 3", heights), between("width 4", 1, 5), between("height 4", 30, 65),
			between("width 5", 1, 5), between("height 5", 30, 65),
		},
		Best: 64578.194, Solution: []float64{3, 60, 3, 2, 1, 1, 2.2808874, 45.617748, 1.7497571, 34.995141},
		evaluate: func(x []float64) (volume float64, constraints []float64) {
			const load, length, young = 50000.0, 100.0, 2e7
			deflection := 0.0
			for i := range 5 {
				b, h, arm := x[2*i], x[2*i+1], float64(5-i)
				if i == 1 || i == 2 {
					b, h = widths[int(b)], heights[int(h)]
				}
				volume += length * b * h
				deflection += 4 * load * cube(length) * (cube(arm) - cube(arm-1)) / (young * b * cube(h))
				constraints = append(constraints, 6*load*length*arm/(b*h*h)-14000, h/b-20)
			}
			return volume, append(constraints, deflection-2.7)
		},
	}
}

// GearTrain chooses four numbers of teeth for a ratio of 1/6.931. It has no constraints.
func GearTrain() Design {
	return Design{
		Name:  "gear-train",
		Space: problems.Space{whole("a", 12, 60), whole("b", 12, 60), whole("c", 12, 60), whole("d", 12, 60)},
		Best:  2.7008571e-12, Solution: []float64{16, 19, 43, 49},
		evaluate: func(x []float64) (float64, []float64) {
			return square(1/6.931 - x[0]*x[1]/(x[2]*x[3])), nil
		},
	}
}

// WeldedBeamWithMaterials is a welded beam after Deb and Goyal, with a choice of
// material and of joint, and sizes in sixteenths of an inch. Its best value was
// found by enumeration.
func WeldedBeamWithMaterials() Design {
	materials := []struct{ weldCost, barCost, strength, young, shear float64 }{
		{0.0489, 0.0224, 8e3, 14e6, 6e6},
		{0.5235, 0.2405, 5e3, 10e6, 4e6},
		{0.1047, 0.0481, 30e3, 30e6, 12e6},
		{0.5584, 0.2566, 8e3, 16e6, 6e6},
	}
	return Design{
		Name: "welded-beam-materials",
		Space: problems.Space{
			{Name: "material", Kind: problems.Categorical, Values: []string{"cast iron", "aluminium", "steel", "brass"}},
			{Name: "joint", Kind: problems.Categorical, Values: []string{"two sides", "four sides"}},
			whole("weld sixteenths", 1, 32), whole("height sixteenths", 32, 320), whole("width sixteenths", 1, 32),
			between("weld length", 0.0625, 20),
		},
		Best: 1.955301, Solution: []float64{2, 1, 3, 132, 4, 1.78210226},
		evaluate: func(x []float64) (float64, []float64) {
			m, h, t, b, l := materials[int(x[0])], x[2]/16, x[3]/16, x[4]/16, x[5]
			seam := l + x[1]*t
			polarMoment := math.Sqrt2 * h * l * (square(h+t)/4 + l*l/12)
			reach := (h + t) / 2
			if x[1] == 1 {
				polarMoment += math.Sqrt2 * h * t * (square(h+l)/4 + t*t/12)
			}
			stress, deflection, buckling := bar(t, b, m.young, m.shear)
			return (1+m.weldCost)*seam*h*h + m.barCost*t*b*(overhang+l), []float64{
				weldShear(math.Sqrt2*h*seam, polarMoment, l, reach) - 0.577*m.strength,
				stress - m.strength,
				deflection - 0.25,
				beamLoad - math.Sqrt(m.young*m.shear)*buckling,
			}
		},
	}
}

// ClutchBrake minimises the mass of a multiple disc brake. All its variables are discrete.
func ClutchBrake() Design {
	return Design{
		Name: "clutch-brake",
		Space: problems.Space{
			whole("inner radius", 60, 80), whole("outer radius", 90, 110), whole("thickness in halves", 2, 6),
			whole("force in tens", 60, 100), whole("surfaces", 2, 9),
		},
		Best: 0.31365661, Solution: []float64{70, 90, 2, 81, 3},
		evaluate: func(x []float64) (float64, []float64) {
			const friction, speed, inertia = 0.5, 250 * math.Pi / 30, 55
			inner, outer, t, force, z := x[0], x[1], x[2]/2, 10*x[3], x[4]
			area := math.Pi * (outer*outer - inner*inner)
			lever := 2 * math.Pi * (cube(outer) - cube(inner)) / (3000 * area)
			torque, pressure, sliding := friction*force*z*lever, force/area, speed*lever
			return 7.8e-6 * area * t * (z + 1), []float64{
				20 + inner - outer,
				(z+1)*(t+0.5) - 30,
				pressure - 1,
				pressure*sliding - 10,
				sliding - 10,
				inertia*speed/(torque+3) - 15,
				60 - torque,
			}
		},
	}
}
