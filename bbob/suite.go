package bbob

import (
	"fmt"
	"math"
	"slices"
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

// Suites lists the valid suites.
func Suites() []Suite { return []Suite{Single, Biobjective, BiobjectiveExtended, Classic} }

// Functions returns the number of functions, which count from 1, or 0 for an
// unknown suite.
func (s Suite) Functions() int {
	switch s {
	case Single:
		return len(definitions)
	case Biobjective:
		return basicPairs
	case BiobjectiveExtended:
		return len(pairs)
	case Classic:
		return len(classics)
	}
	return 0
}

// Instances returns the highest instance; they count from 1.
func (s Suite) Instances() int {
	if s == Single || s == Classic {
		return math.MaxInt32
	}
	return 15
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
	suite, digits := id.Suite, 2
	switch suite {
	case Single:
		digits = 3
	case BiobjectiveExtended:
		suite = Biobjective
	}
	return fmt.Sprintf("%s_f%0*d_i%02d_d%02d", suite, digits, id.Function, id.Instance, id.Dimension)
}

// Objectives returns the number of objectives.
func (id ID) Objectives() int {
	if id.Suite == Classic {
		return classics[id.Function-1].objectives
	}
	return len(id.Parts())
}

// Name returns the function's name, such as "sphere" or "sphere / Rosenbrock".
func (id ID) Name() string {
	if id.Suite == Classic {
		return classics[id.Function-1].name
	}
	return id.joinParts(" / ", func(function int) string { return definitions[function-1].name })
}

// Group returns COCO's name for the function's group, such as "2-moderate"
// or, with two objectives, "1-separable_2-moderate".
func (id ID) Group() string {
	if id.Suite == Classic {
		return classics[id.Function-1].group()
	}
	groups := [...]string{"1-separable", "2-moderate", "3-ill-conditioned", "4-multi-modal", "5-weakly-structured"}
	return id.joinParts("_", func(function int) string {
		group, _ := slices.BinarySearch([]int{5, 9, 14, 19, 24}, function)
		return groups[group]
	})
}

func (id ID) joinParts(separator string, label func(function int) string) string {
	parts := id.Parts()
	if len(parts) == 1 {
		return label(parts[0].Function)
	}
	return label(parts[0].Function) + separator + label(parts[1].Function)
}

// Parts returns the bbob function behind each objective, or nil in the classic suite.
func (id ID) Parts() []ID {
	switch id.Suite {
	case Single:
		return []ID{id}
	case Classic:
		return nil
	}
	functions, instances := pairs[id.Function-1], pairedInstances(id.Instance)
	return []ID{
		{Single, functions[0], instances[0], id.Dimension},
		{Single, functions[1], instances[1], id.Dimension},
	}
}
