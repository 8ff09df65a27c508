package page

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
)

// drawNotes writes each note beside its point, where it covers least of the
// other noted points and of the notes before it.
func (a area) drawNotes() {
	var points []vg.Point
	var notes []string
	var taken []vg.Rectangle
	for _, s := range a.series {
		noted := a.points(s.X[:min(len(s.X), len(s.Notes))], s.Y)
		for _, i := range a.visible(noted) {
			points = append(points, noted[i])
			notes = append(notes, fitted(tickText, s.Notes[i], a.Size().X/2))
			taken = append(taken, around(noted[i], vg.Point{X: markerRadius, Y: markerRadius}))
		}
	}
	for i, note := range notes {
		box := a.place(points[i], vg.Point{X: tickText.Width(note), Y: digitHeight * tickText.Font.Size}, taken)
		taken = append(taken, box)
		a.FillText(tickText, rounded(box.Min), note)
	}
}

// digitHeight is a share of the font's size.
const digitHeight = 0.75

// sides are the places around a point, from the best. Above and below come last, since error bars run there.
var sides = []vg.Point{{X: 1}, {X: -1}, {X: 1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {Y: 1}, {Y: -1}}

// place returns the box of this size beside a point of which least is taken or outside the area.
func (a area) place(at, size vg.Point, taken []vg.Rectangle) vg.Rectangle {
	const gap = 1.7 * markerRadius
	half := size.Scale(0.5)
	var boxes []vg.Rectangle
	for _, side := range sides {
		boxes = append(boxes, around(at.Add(vg.Point{X: side.X * (gap + half.X), Y: side.Y * (gap + half.Y)}), half))
	}
	lost := func(box vg.Rectangle) vg.Length {
		sum := overlap(box, box) - overlap(box, a.Rectangle)
		for _, other := range taken {
			sum += overlap(box, other)
		}
		return sum
	}
	return slices.MinFunc(boxes, func(p, q vg.Rectangle) int { return cmp.Compare(lost(p), lost(q)) })
}

func around(centre, half vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

func overlap(a, b vg.Rectangle) vg.Length {
	return max(min(a.Max.X, b.Max.X)-max(a.Min.X, b.Min.X), 0) * max(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y), 0)
}
