package study

import "github.com/sapeo-go/sapeo/problems/program"

// Inputs returns the variables of a point of [History.Task], as the program would get them.
func (h *History) Inputs(x []float64) program.Inputs { return h.domain.inputs(x) }
