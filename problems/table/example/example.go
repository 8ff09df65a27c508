// Package example computes a complete table of designs to try PAL on.
//
// Each row is a helical compression spring that carries 400 N and is bumped to
// 600 N. The objectives are its mass, to minimise, and its safety factor against
// fatigue, to maximise. The formulas are the textbook ones and the material
// constants are round figures, so the table is no guide to a real spring.
package example

import (
	"bytes"
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/problems/table"
)

type material struct {
	name         string
	shearModulus float64 // MPa
	density      float64 // g/mm³
	// The tensile strength of a wire of d mm is strength/d^thinning MPa.
	strength, thinning float64
}

var materials = []material{
	{"music wire", 81_000, 7.85e-3, 2200, 0.145},
	{"chrome vanadium", 77_000, 7.85e-3, 2000, 0.168},
	{"stainless", 69_000, 7.9e-3, 2050, 0.263},
	{"titanium", 39_000, 4.8e-3, 1450, 0.08},
}

const (
	leastLoad, greatestLoad = 400.0, 600.0 // N
	rate                    = 20.0         // N/mm
)

// spring returns the mass in grams and the safety factor, for a wire of d mm
// wound at index times that diameter.
func spring(m material, d, index float64, peened bool) (mass, safety float64) {
	coils := m.shearModulus * d / (8 * index * index * index * rate)
	mass = m.density * math.Pi * d * d / 4 * math.Pi * index * d * (coils + 2)

	wahl := (4*index-1)/(4*index-4) + 0.615/index
	stressPerNewton := wahl * 8 * index / (math.Pi * d * d)
	ultimate := 0.67 * m.strength / math.Pow(d, m.thinning)
	endurance := 0.22 * ultimate
	if peened {
		endurance *= 1.4
	}
	mean, amplitude := (greatestLoad+leastLoad)/2, (greatestLoad-leastLoad)/2
	return mass, 1 / (stressPerNewton * (amplitude/endurance + mean/ultimate)) // Goodman's line
}

// CSV returns the table as text, with the objective cells filled or blank.
func CSV(filled bool) []byte {
	text := bytes.NewBufferString("material,wire_mm,index,peened,mass_g,safety\n")
	for _, m := range materials {
		for _, d := range []float64{2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3} {
			for _, index := range []float64{4, 5, 6, 7, 8, 10, 12} {
				for _, peened := range []bool{false, true} {
					measured := ","
					if mass, safety := spring(m, d, index, peened); filled {
						measured = fmt.Sprintf("%.1f,%.3f", mass, safety)
					}
					fmt.Fprintf(text, "%s,%v,%v,%v,%s\n", m.name, d, index, peened, measured)
				}
			}
		}
	}
	return text.Bytes()
}

// Table returns the complete table.
func Table() (*table.Table, error) {
	sheet, err := table.ReadCSV(bytes.NewReader(CSV(true)), table.Format{})
	if err != nil {
		return nil, err
	}
	return table.New(sheet, table.Roles{Minimize: []string{"mass_g"}, Maximize: []string{"safety"}})
}
