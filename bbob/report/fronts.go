package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

func (s *suite) fronts() ([]page.Block, error) {
	if s.objectives == 1 {
		return nil, nil
	}
	var failure error
	blocks := s.perDimension(func(d *dimension) page.Block {
		figure := page.Figure{
			Name: s.fileName("fronts", d.size),
			Caption: fmt.Sprintf("The front of non-dominated points of one run for D = %d, on the lowest instance that most algorithms "+
				"ran. Objectives are scaled so that the ideal point is 0 and the nadir 1; only the region below the nadir "+
				"counts towards the hypervolume.", d.size),
		}
		for _, id := range d.functions {
			id.Instance = d.busiestInstance(id.Function)
			if id.Instance == 0 {
				continue
			}
			fronts, err := d.readFronts(id)
			failure = cmp.Or(failure, err)
			if len(fronts) > 0 {
				figure.Panels = append(figure.Panels, frontPanel(id, fronts))
			}
		}
		if len(figure.Panels) == 0 {
			return nil
		}
		return compact(figure)
	})
	return blocks, failure
}

// busiestInstance returns the lowest of the instances that the most algorithms ran,
// or 0 if none of them is a problem that we can build.
func (d *dimension) busiestInstance(function int) int {
	algorithms, best := map[int]int{}, 0
	for _, own := range d.samples {
		for _, run := range list.Filter(own.all[function], func(run cocolog.Run) bool { return run.Validate() == nil }) {
			algorithms[run.Instance]++
			if cmp.Or(algorithms[run.Instance]-algorithms[best], best-run.Instance) > 0 {
				best = run.Instance
			}
		}
	}
	return best
}

// readFronts returns the scaled front of each algorithm that logged one.
func (d *dimension) readFronts(id bbob.ID) ([]page.Group, error) {
	var fronts []page.Group
	for _, own := range d.samples {
		front, err := own.front(id)
		if err != nil {
			return nil, err
		}
		if len(front) > 0 {
			fronts = append(fronts, page.Group{Label: own.name, Color: own.color, Rows: front, Faint: id.Objectives() > 2})
		}
	}
	if len(fronts) == 0 {
		return nil, nil
	}
	problem, err := bbob.New(id)
	if err != nil {
		return nil, err
	}
	for _, front := range fronts {
		for _, point := range front.Rows {
			for j := range point {
				point[j] = (point[j] - problem.Ideal[j]) / (problem.Nadir[j] - problem.Ideal[j])
			}
		}
	}
	return fronts, nil
}

// front is that of the first folder that keeps one, or nil.
func (e *entrant) front(id bbob.ID) ([][]float64, error) {
	for _, part := range e.parts() {
		if front, err := cocolog.ReadFront(part.dir, id); !errors.Is(err, fs.ErrNotExist) {
			return front, err
		}
	}
	return nil, nil
}

func frontPanel(id bbob.ID, fronts []page.Group) page.Panel {
	// The axes reach past the nadir, and far enough to show a point of every front.
	extent := 1.0
	for _, front := range fronts {
		nearest := math.Inf(1)
		for _, point := range front.Rows {
			nearest = min(nearest, slices.Max(point))
		}
		extent = max(extent, nearest)
	}
	axes := make([]page.Axis, id.Objectives())
	for j := range axes {
		axes[j] = page.Axis{Label: fmt.Sprint("objective ", j+1), Min: -0.04 * extent, Max: 1.15 * extent}
	}
	if len(axes) > 2 {
		panel := page.Parallel(axes, fronts...)
		panel.Title = functionTitle(id)
		return panel
	}
	panel := page.Panel{Title: functionTitle(id), X: axes[0], Y: axes[1], Series: []page.Series{
		{X: []float64{0, 1, 1}, Y: []float64{1, 1, 0}, Label: "nadir", Color: page.Grey, Dashed: true},
	}}
	for _, front := range fronts {
		slices.SortFunc(front.Rows, slices.Compare)
		series := page.Series{Kind: page.Step, Label: front.Label, Color: front.Color}
		for _, point := range front.Rows {
			series.X, series.Y = append(series.X, point[0]), append(series.Y, point[1])
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
