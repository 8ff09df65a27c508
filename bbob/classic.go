package bbob

import (
	"fmt"
	"strings"

	"github.com/sapeo-go/sapeo/problems"
)

// classics are the functions of the classic suite. An instance moves the
// spheres and draws the data of the applications; ZDT and DTLZ are the same in
// each, which then only repeats a run.
var classics = append([]classic{
	{"sphere", 1, func(id ID) (*problems.Classic, error) { return problems.Sphere(centre(id, 0), 1, 0) }},
	{"bi-objective sphere", 2, func(id ID) (*problems.Classic, error) {
		return problems.BiSphere(centre(id, 0), centre(id, secondSeed+1))
	}},
	zdt(1), zdt(2), zdt(3), zdt(4), zdt(6),
	dtlz(1), dtlz(2), dtlz(3), dtlz(4), dtlz(5), dtlz(6), dtlz(7),
}, applications()...)

type classic struct {
	name       string
	objectives int
	build      func(ID) (*problems.Classic, error)
}

func centre(id ID, offset int64) []float64 {
	return shift(10000*int64(id.Instance)+offset, id.Dimension)
}

func zdt(number int) classic {
	return classic{fmt.Sprint("ZDT", number), 2, func(id ID) (*problems.Classic, error) { return problems.ZDT(number, id.Dimension) }}
}

func dtlz(number int) classic {
	return classic{fmt.Sprint("DTLZ", number), 3, func(id ID) (*problems.Classic, error) { return problems.DTLZ(number, 3, id.Dimension) }}
}

func applications() (list []classic) {
	for a := range problems.Application(problems.Applications) {
		list = append(list, classic{"applied: " + a.String(), 1, func(id ID) (*problems.Classic, error) {
			return a.New(id.Dimension, uint64(id.Instance))
		}})
	}
	return list
}

func (c classic) group() string {
	family, _, _ := strings.Cut(c.name, ":")
	return strings.ToLower(strings.ReplaceAll(strings.TrimRight(family, "1234567"), " ", "-"))
}

func newClassic(id ID) (*Problem, error) {
	c, err := classics[id.Function-1].build(id)
	if err != nil {
		return nil, err
	}
	return &Problem{
		ID: id, Ideal: c.Ideal, Nadir: c.Nadir, Reference: c.Hypervolume,
		scored: true, space: c.Task().Space, values: c.Values,
	}, nil
}
