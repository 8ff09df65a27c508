package page

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/plot/vg"
)

func TestNotesOfOnePointMissEachOtherAndTheEdge(t *testing.T) {
	var a area
	a.Max = vg.Point{X: 100, Y: 100}
	for at, room := range map[vg.Point]int{{X: 50, Y: 50}: 6, {X: 98, Y: 50}: 3, {X: 50, Y: 96}: 4} {
		var taken []vg.Rectangle
		for range room {
			box := a.place(at, vg.Point{X: 9, Y: 6}, taken)
			assert.True(t, a.Contains(box.Min) && a.Contains(box.Max), "%v beside %v", box, at)
			for _, other := range taken {
				assert.Zero(t, overlap(box, other), "%v beside %v", box, at)
			}
			taken = append(taken, box)
		}
	}
}
