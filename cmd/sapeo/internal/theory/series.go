package theory

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

func span(from, to float64, n int) []float64 { return floats.Span(make([]float64, n), from, to) }

func curve(label string, from, to float64, f func(float64) float64) page.Series {
	x := span(from, to, 81)
	return page.Series{Label: label, X: x, Y: list.Map(x, f)}
}

func points(label string, x, y []float64) page.Series {
	return page.Series{Kind: page.Scatter, Label: label, X: x, Y: y}
}

func colored(color page.Color, s page.Series) page.Series {
	s.Color = color
	return s
}
