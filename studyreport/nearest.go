package studyreport

import (
	"fmt"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

// Nearest is the evaluation that comes nearest to meeting every limit.
type Nearest struct {
	Point
	Missed []study.Miss `json:"missed"`
}

func nearest(h *study.History) *Nearest {
	e, missed, ok := h.Nearest()
	if !ok {
		return nil
	}
	return &Nearest{NewPoint(h.Definition, e), missed}
}

func (n Nearest) remarks() (remarks []string) {
	for _, miss := range n.Missed {
		remarks = append(remarks, fmt.Sprintf("At the nearest point, %s is %.10g but must be %s: it misses by %.3g.", miss.Name, miss.Value, miss.Limit, miss.By))
	}
	return remarks
}
