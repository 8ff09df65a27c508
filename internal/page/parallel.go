package page

import "math"

// Group is a set of rows drawn alike in [Parallel] coordinates.
type Group struct {
	Label string
	Rows  [][]float64 // one value per axis; categories by index
	Color Color
	Faint bool
}

// Parallel returns a panel of parallel coordinates: each row is a line across
// the axes. Of a large group it draws an even sample. The panel is best alone
// in a figure with Columns set to 1.
func Parallel(axes []Axis, groups ...Group) Panel {
	panel := Panel{Y: Axis{Names: []string{""}, Min: -0.04, Max: 1.04}}
	columns := map[int][]float64{}
	for _, group := range groups {
		for _, row := range group.Rows {
			for j, value := range row {
				columns[j] = append(columns[j], value)
			}
		}
	}
	scales := make([]scale, len(axes))
	rules := Series{Color: Black, Faint: true}
	ticks := Series{Kind: Scatter, Color: Black, Faint: true}
	for j, axis := range axes {
		scales[j] = newScale(axis, [][]float64{columns[j]}, 5)
		panel.X.Names = append(panel.X.Names, axis.Label)
		rules.X, rules.Y = append(rules.X, float64(j), float64(j), math.NaN()), append(rules.Y, math.Inf(-1), math.Inf(1), math.NaN())
		for _, t := range scales[j].ticks {
			if !t.IsMinor() {
				ticks.X, ticks.Y, ticks.Notes = append(ticks.X, float64(j)), append(ticks.Y, t.Value), append(ticks.Notes, t.Label)
			}
		}
	}
	for _, group := range groups {
		panel.Series = append(panel.Series, group.lines(scales))
	}
	panel.Series = append(panel.Series, rules, ticks)
	return panel
}

func (g Group) lines(scales []scale) Series {
	const maxLines = 300
	s := Series{Label: g.Label, Color: g.Color, Faint: g.Faint}
	for i := 0; i < len(g.Rows); i += 1 + (len(g.Rows)-1)/maxLines {
		for j, value := range g.Rows[i][:min(len(g.Rows[i]), len(scales))] {
			s.X, s.Y = append(s.X, float64(j)), append(s.Y, scales[j].position(value))
		}
		s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
	}
	return s
}
