//go:build ignore

// This program draws the picture of docs/relations.md, by asking the relations.
package main

import (
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/internal/page"
)

var names = []string{"y", "A", "B", "C", "D", "E", "F"}

// examplePool holds y and six rivals. The errors of B and y have correlation 0.9.
func examplePool() *dominance.Pool {
	pool := &dominance.Pool{Z: bounds.Z(0.05), Cov: []*mat.SymDense{mat.NewSymDense(len(names), nil)}}
	for i, p := range [][2]float64{{5, 1}, {2.5, 1}, {4, 1}, {4, 1}, {4.5, 2}, {5.6, 2.6}, {7, 0}} {
		sd := p[1] / pool.Z
		member := dominance.Prediction([]float64{p[0]}, []float64{sd})
		member.Measured = sd == 0
		pool.Members = append(pool.Members, member)
		pool.Cov[0].SetSym(i, i, sd*sd)
	}
	pool.Cov[0].SetSym(0, 2, 0.9*pool.Cov[0].At(0, 0))
	return pool
}

func panel(title string, relation dominance.Relation) page.Panel {
	pool := examplePool()
	p := page.Panel{Title: title, X: page.Axis{Names: names}, Y: page.Axis{Label: "value", Min: 1, Max: 9}}
	p.Series = append(p.Series, page.Series{Kind: page.Horizontal, Y: []float64{pool.Lower(0, 0), pool.Upper(0, 0)}, Color: page.Grey, Dashed: true})
	for i, member := range pool.Members {
		s := page.Series{Kind: page.Scatter, X: []float64{float64(i)}, Y: member.Mean, Low: []float64{pool.Lower(i, 0)}, High: []float64{pool.Upper(i, 0)}}
		switch {
		case i == 0:
			s.Color = page.Black
		case relation.Better(pool, i, 0):
			s.Label, s.Color = "better than y", page.Blue
		case relation.Better(pool, 0, i):
			s.Label, s.Color = "worse than y", page.Red
		default:
			s.Label, s.Color = "not ordered", page.Grey
		}
		p.Series = append(p.Series, s)
	}
	return p
}

func main() {
	figure := page.Figure{Panels: []page.Panel{
		panel("f: measured values", dominance.Exact{}),
		panel("u: separated intervals", dominance.Separated{}),
		panel("τ: bounded risk", dominance.Risk{}),
		panel("c: both ends", dominance.Bounds{}),
		panel("p: means", dominance.Means{}),
		panel("o: lower ends", dominance.Optimistic{}),
	}}
	if err := os.WriteFile("../../docs/figures/relations.svg", []byte(figure.SVG()), 0o666); err != nil {
		log.Fatal(err)
	}
}
