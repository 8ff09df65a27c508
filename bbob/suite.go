package bbob

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Suite names a numbered set of problems.
type Suite string

// The suites. Those named bbob are COCO's.
const (
	Single              Suite = "bbob"             // 24 functions
	Biobjective         Suite = "bbob-biobj"       // 55 pairs of them
	BiobjectiveExtended Suite = "bbob-biobj-ext"   // those and 37 more
	Boxed               Suite = "bbob-boxed"       // the 24, with optima anywhere in the box and +Inf outside
	Noisy               Suite = "bbob-noisy"       // 30 functions with noise, numbered from 101
	LargeScale          Suite = "bbob-largescale"  // the 24, cheap in hundreds of dimensions
	MixedInteger        Suite = "bbob-mixint"      // the 24, with four variables in five integer
	Constrained         Suite = "bbob-constrained" // 54 functions with 1 to 9 + 4.5·D constraints
	// Engineering holds the 16 designs of package engineering, each in its own dimension.
	Engineering Suite = "engineering"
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
	// Functions are numbered from offset + 1.
	offset int
	// instances, highest and targets are limits, where there are lower ones than usual.
	instances, highest, targets int
	// Dimensions are multiples of step, if it is set. Those in usual are run unless others are asked for.
	step  int
	usual []int
	// ownBox says that searching another box than the problem's makes no sense.
	ownBox bool
	// own marks a suite that was registered.
	own bool
	// Identifiers start with prefix, or else the name, and give the function
	// and the dimension at least so many digits.
	prefix                  Suite
	digits, dimensionDigits int
}

// family is one function of a suite, in all its instances and dimensions.
type family struct {
	name, group string
	objectives  int
	parts       []int // the bbob function behind each objective, if there is one
	dimension   int   // if it has only one
	unsolved    bool
	build       func(ID) (*Problem, error)
}

// constrainedTargets end at 10⁻⁶.
const constrainedTargets = 41

var suites = []suite{
	{name: Single, functions: singles(variant{}.problem), digits: 3},
	{name: Biobjective, functions: pairs[:basicPairs], instances: pairInstances},
	{name: BiobjectiveExtended, functions: pairs, instances: pairInstances, prefix: Biobjective},
	{name: Classic, functions: classics(), ownBox: true},
	{name: Boxed, functions: singles(variant{boxed: true}.problem), ownBox: true, digits: 3},
	{name: Noisy, functions: noisies(), offset: 100, prefix: "bbob_noisy", digits: 3},
	{name: LargeScale, functions: singles(variant{largeScale: true}.problem), usual: []int{20}, prefix: Single, digits: 3, dimensionDigits: 4},
	{name: MixedInteger, functions: singles(mixedInteger), step: mixedGroups, usual: []int{5, 10}, ownBox: true, digits: 3},
	{name: Constrained, functions: constraineds(), highest: 40, targets: constrainedTargets, digits: 3},
	{name: Engineering, functions: designs(), targets: constrainedTargets, ownBox: true},
}

// row is zero for an unknown suite.
func (s Suite) row() suite {
	named := func(row suite) bool { return row.name == s }
	if i := slices.IndexFunc(suites, named); i >= 0 {
		return suites[i]
	}
	added := ownSuites()
	if i := slices.IndexFunc(added, named); i >= 0 {
		return added[i]
	}
	return suite{}
}

// Suites lists the valid suites.
func Suites() (names []Suite) {
	for _, row := range slices.Concat(suites, ownSuites()) {
		names = append(names, row.name)
	}
	return names
}

// Functions returns the number of functions, or 0 for an unknown suite.
func (s Suite) Functions() int { return len(s.row().functions) }

// Numbers lists the functions, which count from 1, or in bbob-noisy from 101.
func (s Suite) Numbers() (numbers []int) {
	row := s.row()
	for i := range row.functions {
		numbers = append(numbers, row.offset+i+1)
	}
	return numbers
}

// Instances returns the highest instance; they count from 1.
func (s Suite) Instances() int { return cmp.Or(s.row().instances, math.MaxInt32) }

// UsualDimensions returns a few low dimensions of a function, or the only one
// that it has.
func (s Suite) UsualDimensions(function int) []int {
	if only := (ID{Suite: s, Function: function}).family().dimension; only > 0 {
		return []int{only}
	}
	if usual := s.row().usual; usual != nil {
		return slices.Clone(usual)
	}
	return []int{2, 5}
}

// OwnBox reports whether the problems can be searched only in the space of
// their task. The others can be searched in any box around it.
func (s Suite) OwnBox() bool { return s.row().ownBox }

// Validate returns an error that lists the suites if s is not one.
func (s Suite) Validate() error {
	if s.Functions() == 0 {
		return fmt.Errorf("unknown suite %q: the suites of this program are %v", s, Suites())
	}
	return nil
}

// Check returns an error that says what is valid if the suite has no such
// function or instance.
func (s Suite) Check(function, instance int) error {
	switch first := s.row().offset + 1; {
	case s.Functions() == 0:
		return s.Validate()
	case function < first || function-first >= s.Functions():
		return fmt.Errorf("%s has no function %d: its functions are %d-%d", s, function, first, first+s.Functions()-1)
	case instance < 1 || instance > s.Instances():
		return fmt.Errorf("%s has no instance %d: its instances are 1-%d", s, instance, s.Instances())
	}
	return nil
}

// ID identifies a problem. Its methods, other than Validate and String, need a valid one.
type ID struct {
	Suite     Suite `json:"suite"`
	Function  int   `json:"function"`
	Instance  int   `json:"instance"`
	Dimension int   `json:"dimension"`
}

// Validate returns an error that says what is valid if there is no such problem.
func (id ID) Validate() error {
	if err := id.Suite.Check(id.Function, id.Instance); err != nil {
		return err
	}
	row, f := id.Suite.row(), id.family()
	switch highest := cmp.Or(row.highest, MaxDimension); {
	case f.dimension > 0 && id.Dimension != f.dimension:
		return fmt.Errorf("%s function %d (%s) has dimension %d, not %d", row.name, id.Function, f.name, f.dimension, id.Dimension)
	case f.dimension > 0:
	case id.Dimension < 2 || id.Dimension > highest:
		return fmt.Errorf("%s has no dimension %d: its dimensions are %d-%d", row.name, id.Dimension, max(row.step, 2), highest-highest%max(row.step, 1))
	case row.step > 0 && id.Dimension%row.step != 0:
		return fmt.Errorf("%s has no dimension %d: its dimensions are multiples of %d", row.name, id.Dimension, row.step)
	}
	return nil
}

// String returns COCO's identifier, such as bbob_f001_i01_d02.
func (id ID) String() string {
	row := id.Suite.row()
	return fmt.Sprintf("%s_f%0*d_i%02d_d%0*d", cmp.Or(row.prefix, id.Suite), max(row.digits, 2), id.Function,
		id.Instance, max(row.dimensionDigits, 2), id.Dimension)
}

// family is zero for an unknown function.
func (id ID) family() family {
	row := id.Suite.row()
	if i := id.Function - row.offset - 1; i >= 0 && i < len(row.functions) {
		return row.functions[i]
	}
	return family{}
}

// Objectives returns the number of objectives.
func (id ID) Objectives() int { return id.family().objectives }

// Name returns the function's name, such as "sphere" or "sphere / Rosenbrock".
func (id ID) Name() string { return id.family().name }

// Group returns COCO's name for the function's group, such as "2-moderate"
// or, with two objectives, "1-separable_2-moderate".
func (id ID) Group() string { return id.family().group }

// Parts returns the bbob function behind each objective, or nil where there is none.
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
	if f := id.family(); len(f.parts) < 2 {
		return !f.unsolved
	}
	_, known := referenceHypervolume(id)
	return known
}
