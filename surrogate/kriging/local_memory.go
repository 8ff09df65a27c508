package kriging

import (
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
)

// memory is the part of an archive that suits the scale of the search. After a
// restart, the dense cluster at an old optimum would otherwise fill a whole
// sample, and tell no more than one point does.
type memory struct {
	source, kept *archive.Archive
	// zoom is the size of the latest metric, and zooms holds it for each entry
	// of source as it was when the entry was measured.
	zoom  float64
	zooms []float64
}

// recall returns the entries of source that were not measured at a much finer
// scale than that of the latest restart.
func (m *memory) recall(source *archive.Archive, metric *mat.Dense) *archive.Archive {
	if metric == nil {
		return source
	}
	if source != m.source || source.Len() < len(m.zooms) {
		*m = memory{source: source, kept: source}
	}
	for i := len(m.zooms); i < source.Len(); i++ {
		if m.zooms = append(m.zooms, m.zoom); m.kept != source {
			m.kept.Add(source.At(i))
		}
	}
	const restart, muchFiner = 10, 30
	zoom := mat.Norm(metric, 2)
	if restart*zoom < m.zoom {
		m.kept = &archive.Archive{}
		for i, then := range m.zooms {
			if then < muchFiner*zoom {
				m.kept.Add(source.At(i))
			}
		}
	}
	m.zoom = zoom
	return m.kept
}
