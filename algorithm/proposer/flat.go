package proposer

import (
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

// flatValues finds the values of choices under which no other variable has an
// effect, as if they switched the rest off. A stationary model cannot learn that.
type flatValues map[choiceValue]sameResults

type choiceValue struct {
	axis int
	at   float64
}

// sameResults counts the results that equal the first. It is negative once one has differed.
type sameResults struct {
	first archive.Entry
	count int
}

func (f *flatValues) takeIn(d problems.Domain, entry archive.Entry) {
	if *f == nil {
		*f = flatValues{}
	}
	for i := d.Ordered(); i < len(d.Axes) && !entry.Failed; i++ {
		value := choiceValue{i, entry.X[i]}
		switch same := (*f)[value]; {
		case same.count == 0:
			(*f)[value] = sameResults{entry, 1}
		case same.count > 0 && slices.Equal(entry.Objectives, same.first.Objectives) && slices.Equal(entry.Constraints, same.first.Constraints):
			(*f)[value] = sameResults{same.first, same.count + 1}
		default:
			(*f)[value] = sameResults{count: -1}
		}
	}
}

// holds reports whether u has such a value.
func (f *flatValues) holds(d problems.Domain, u []float64) bool {
	const proof = 4 // equal results
	for i := d.Ordered(); i < len(d.Axes); i++ {
		if (*f)[choiceValue{i, d.Axes[i].Snap(u[i])}].count >= proof {
			return true
		}
	}
	return false
}
