package studyreport

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

// wantLogScale names the variables on a linear scale whose best values all lie
// orders of magnitude below their upper bound, where a search seldom looks.
func wantLogScale(h *study.History) (names []string) {
	const orders = 1e3
	best := h.Best()
	for i, v := range h.Definition.Variables {
		isOrdinary := func(e study.Evaluation) bool { return e.X[i] <= v.Min || orders*e.X[i] > v.Max }
		if v.Kind != problems.Categorical && !v.Log && v.Min >= 0 && len(best) > 0 && !slices.ContainsFunc(best, isOrdinary) {
			names = append(names, v.Name)
		}
	}
	return names
}

func (s Summary) scaleRemarks() (remarks []string) {
	for _, name := range s.WantLogScale {
		remarks = append(remarks, fmt.Sprintf(`The best %s is under a thousandth of its max. If such small values matter, `+
			`give it scale = "log" and a min above 0.`, name))
	}
	return remarks
}
