package bbob

import (
	"cmp"
	"fmt"
	"math"
)

// Suite names a numbered set of problems.
type Suite string

// The suites. The first three are COCO's.
const (
	Single              Suite = "bbob"           // 24 functions
	Biobjective         Suite = "bbob-biobj"     // 55 pairs of them
	BiobjectiveExtended Suite = "bbob-biobj-ext" // those and 37 more
	// Classic holds the test problems of package problems, each in its usual
	// box: the sphere (1), the bi-objective sphere (2), ZDT1-4 and ZDT6 (3-7),
	// and DTLZ1-7 with three objectives (8-14).
	Classic Suite = "classic"
)

// MaxDimension is the highest dimension accepted. Drawing a rotation takes
// memory quadratic and time cubic in the dimension.
const MaxDimension = 4096

// suite is a row of [suites].
type suite struct {
	name      Suite
	functions []family
	instances int
	// Identifiers start with prefix, or else the name, and give the function at least so many digits.
	prefix Suite
	digits int
}

// family is one function of a suite, in all its instances and dimensions.
type family struct {
	name, group string
	objectives  int
	parts       []int // the bbob function behind each objective, if there is one
	build       func(ID) (*Problem, error)
}

var suites = []suite{
	{name: Single, functions: singles(), instances: math.MaxInt32, digits: 3},
	{name: Biobjective, functions: pairs[:basicPairs], instances: pairInstances},
	{name: BiobjectiveExtended, functions: pairs, instances: pairInstances, prefix: Biobjective},
	{name: Classic, functions: classics(), instances: math.MaxInt32},
}

// row is zero for an unknown suite.
func (s Suite) row() suite {
	for _, row := range suites {
		if row.name == s {
			return row
		}
	}
	return suite{}
}

// Suites lists the valid suites.
func Suites() (names []Suite) {
	for _, row := range suites {
		names = append(names, row.name)
	}
	return names
}

// Functions returns the number of functions, which count from 1, or 0 for an
// unknown suite.
func (s Suite) Functions() int { return len(s.row().functions) }

// Instances returns the highest instance; they count from 1.
func (s Suite) Instances() int { return s.row().instances }

// ID identifies a problem. Its methods, other than Validate and String, need a valid one.
type ID struct {
	Suite     Suite `json:"suite"`
	Function  int   `json:"function"`
	Instance  int   `json:"instance"`
	Dimension int   `json:"dimension"`
}

// Validate returns an error that says what is valid if there is no such problem.
func (id ID) Validate() error {
	switch s := id.Suite; {
	case s.Functions() == 0:
		return fmt.Errorf("unknown suite %q: the suites are %v", s, Suites())
	case id.Function < 1 || id.Function > s.Functions():
		return fmt.Errorf("%s has no function %d: its functions are 1-%d", s, id.Function, s.Functions())
	case id.Instance < 1 || id.Instance > s.Instances():
		return fmt.Errorf("%s has no instance %d: its instances are 1-%d", s, id.Instance, s.Instances())
	case id.Dimension < 2 || id.Dimension > MaxDimension:
		return fmt.Errorf("%s has no dimension %d: its dimensions are 2-%d", s, id.Dimension, MaxDimension)
	}
	return nil
}

// String returns COCO's identifier, such as bbob_f001_i01_d02.
func (id ID) String() string {
	row := id.Suite.row()
	return fmt.Sprintf("%s_f%0*d_i%02d_d%02d", cmp.Or(row.prefix, id.Suite), max(row.digits, 2), id.Function, id.Instance, id.Dimension)
}

func (id ID) family() family { return id.Suite.row().functions[id.Function-1] }

// Objectives returns the number of objectives.
func (id ID) Objectives() int { return id.family().objectives }

// Name returns the function's name, such as "sphere" or "sphere / Rosenbrock".
func (id ID) Name() string { return id.family().name }

// Group returns COCO's name for the function's group, such as "2-moderate"
// or, with two objectives, "1-separable_2-moderate".
func (id ID) Group() string { return id.family().group }

// Parts returns the bbob function behind each objective, or nil in the classic suite.
func (id ID) Parts() (parts []ID) {
	functions, instances := id.family().parts, [2]int{id.Instance}
	if len(functions) == 2 {
		instances = pairedInstances(id.Instance)
	}
	for j, function := range functions {
		parts = append(parts, ID{Single, function, instances[j], id.Dimension})
	}
	return parts
}

// Scored reports whether targets mean anything on this problem. COCO has real
// reference hypervolumes only for functions 1-55 and instances 1-10, in 2, 3,
// 5, 10, 20 and 40 dimensions.
func (id ID) Scored() bool {
	if len(id.family().parts) < 2 {
		return true
	}
	_, known := referenceHypervolume(id)
	return known
}
