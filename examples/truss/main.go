// Truss is the simulator of the study beside it: a finite-element model of a
// pin-jointed Warren truss of round tubes. It reads one design per line as JSON and
// answers each with a line. Its loads and prices are for illustration.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"math"
	"os"

	"gonum.org/v1/gonum/mat"
)

const (
	span      = 20.0 // m
	deckLoad  = 6e3  // N/m
	gravity   = 9.81 // m/s²
	jointCost = 25.0
	deckCost  = 12.0 // per m of deck and m between its supports
)

// material holds moduli in Pa, a density in kg/m³ and a price per kg.
type material struct{ young, strength, density, price float64 }

var materials = map[string]material{
	"S235":      {210e9, 235e6, 7850, 1.6},
	"S355":      {210e9, 355e6, 7850, 1.9},
	"aluminium": {70e9, 250e6, 2700, 5.0},
}

type design struct {
	Bays                     int
	Height, Chord, Web, Wall float64
	Material                 string
}

type result struct {
	Cost       float64 `json:"cost"`
	Deflection float64 `json:"deflection"`
	Yield      float64 `json:"yield_safety"`
	Buckling   float64 `json:"buckling_safety"`
}

// tube is a bar between two joints. Joint j moves by the unknowns 2j and 2j+1.
type tube struct {
	unknowns              [4]int
	stretch               [4]float64 // elongation per unit of each unknown
	length, area, inertia float64
}

// tubes numbers the joints along the zigzag of diagonals, so even ones carry the deck.
func (d design) tubes() (tubes []tube) {
	for from := range 2 * d.Bays {
		for to := from + 1; to <= min(from+2, 2*d.Bays); to++ {
			dx, dy := float64(to-from)*span/float64(2*d.Bays), float64(to%2-from%2)*d.Height
			outer := d.Web / 1000
			if dy == 0 {
				outer = d.Chord / 1000
			}
			inner, length := outer-2*d.Wall/1000, math.Hypot(dx, dy)
			tubes = append(tubes, tube{
				unknowns: [4]int{2 * from, 2*from + 1, 2 * to, 2*to + 1},
				stretch:  [4]float64{-dx / length, -dy / length, dx / length, dy / length},
				length:   length,
				area:     math.Pi / 4 * (outer*outer - inner*inner),
				inertia:  math.Pi / 64 * (math.Pow(outer, 4) - math.Pow(inner, 4)),
			})
		}
	}
	return tubes
}

// displacements solves K·u = f under the deck's load and the truss's own weight.
func (d design) displacements(tubes []tube, m material) (*mat.VecDense, error) {
	n := 2 * (2*d.Bays + 1)
	stiffness, force := mat.NewDense(n, n, nil), make([]float64, n)
	for _, t := range tubes {
		for a, i := range t.unknowns {
			for b, j := range t.unknowns {
				stiffness.Set(i, j, stiffness.At(i, j)+m.young*t.area/t.length*t.stretch[a]*t.stretch[b])
			}
			force[i] -= float64(a%2) * gravity * m.density * t.area * t.length / 2
		}
	}
	for i := 1; i < n; i += 4 {
		force[i] -= deckLoad * span / float64(d.Bays)
	}
	for _, held := range []int{0, 1, n - 1} { // a pin at one end, a roller at the other
		row := make([]float64, n)
		row[held], force[held] = m.young, 0
		stiffness.SetRow(held, row)
	}
	var u mat.VecDense
	return &u, u.SolveVec(stiffness, mat.NewVecDense(n, force))
}

func (d design) analyse() (result, error) {
	m, tubes := materials[d.Material], d.tubes()
	u, err := d.displacements(tubes, m)
	if err != nil {
		return result{}, err
	}
	r := result{Deflection: -1000 * mat.Min(u), Yield: math.Inf(1), Buckling: math.Inf(1)}
	r.Cost = jointCost*float64(2*d.Bays+1) + deckCost*span*span/float64(d.Bays)
	for _, t := range tubes {
		stress := 0.0
		for a, i := range t.unknowns {
			stress += m.young * t.stretch[a] * u.AtVec(i) / t.length
		}
		r.Cost += m.price * m.density * t.area * t.length
		r.Yield = min(r.Yield, m.strength/math.Abs(stress))
		if stress < 0 {
			euler := math.Pi * math.Pi * m.young * t.inertia / (t.length * t.length)
			r.Buckling = min(r.Buckling, euler/(-stress*t.area))
		}
	}
	return r, nil
}

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var d design
		if err := in.Decode(&d); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		r, err := d.analyse()
		if err == nil {
			err = out.Encode(r)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
