package bbob

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
)

// classics returns the functions of the classic suite. An instance moves the
// optima of the spheres and of DTLZ1-5, and draws the data of the applications.
// The other functions, whose optima lie on the bounds, are the same in each.
func classics() (list []family) {
	add := func(name, group string, objectives int, build func(ID) (*problems.Classic, error)) {
		list = append(list, family{name: name, group: group, objectives: objectives, build: func(id ID) (*Problem, error) {
			c, err := build(id)
			if err != nil {
				return nil, err
			}
			return &Problem{ID: id, Ideal: c.Ideal, Nadir: c.Nadir, Reference: c.Hypervolume, task: c.Task(), values: c.Values}, nil
		}})
	}
	add("sphere", "sphere", 1, func(id ID) (*problems.Classic, error) { return problems.Sphere(centre(id, 0), 1, 0) })
	add("bi-objective sphere", "bi-objective-sphere", 2, func(id ID) (*problems.Classic, error) {
		return problems.BiSphere(centre(id, 0), centre(id, secondSeed+1))
	})
	for _, n := range []int{1, 2, 3, 4, 6} {
		add(fmt.Sprint("ZDT", n), "zdt", 2, func(id ID) (*problems.Classic, error) { return problems.ZDT(n, id.Dimension) })
	}
	for n := 1; n <= 7; n++ {
		add(fmt.Sprint("DTLZ", n), "dtlz", dtlzObjectives, func(id ID) (*problems.Classic, error) {
			return problems.DTLZ(n, dtlzObjectives, id.Dimension)
		})
		if n <= lastCentredDTLZ {
			list[len(list)-1].build = offCentre(list[len(list)-1].build)
		}
	}
	for a := range problems.Application(problems.Applications) {
		add("applied: "+a.String(), "applied", 1, func(id ID) (*problems.Classic, error) { return a.New(id.Dimension, uint64(id.Instance)) })
	}
	return list
}

const dtlzObjectives, lastCentredDTLZ = 3, 5

// offCentre moves a DTLZ front away from the centre of the box, where runs start.
func offCentre(build func(ID) (*Problem, error)) func(ID) (*Problem, error) {
	return func(id ID) (*Problem, error) {
		p, err := build(id)
		if err != nil {
			return nil, err
		}
		values, offset := p.values, centre(id, 0)
		p.values = func(dst, x []float64) []float64 {
			x = slices.Clone(x)
			for i := dtlzObjectives - 1; i < len(x); i++ { // The first variables only choose a place on the front.
				x[i] -= offset[i] / (2 * Bound)
			}
			return values(dst, x)
		}
		return p, nil
	}
}

func centre(id ID, offset int64) []float64 {
	return shift(10000*int64(id.Instance)+offset, id.Dimension, usualReach)
}
