package bbob

import (
	_ "embed" // for the reference hypervolumes
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const basicPairs, pairInstances = 55, 15

// pairs holds the bi-objective functions: each two of ten basic ones and then,
// in the extension, the other pairs within each group, leaving out f16.
var pairs = func() (pairs []family) {
	single := singles(nil)
	basic := []int{1, 2, 6, 8, 13, 14, 15, 17, 20, 21}
	for i, a := range basic {
		for _, b := range basic[i:] {
			pairs = append(pairs, pair(single[a-1], single[b-1]))
		}
	}
	for i, a := range single {
		for _, b := range single[i+1:] {
			p := pair(a, b)
			listed := slices.ContainsFunc(pairs, func(q family) bool { return q.name == p.name })
			if a.group == b.group && !listed && !slices.Contains(p.parts, 16) {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}()

func pair(a, b family) family {
	parts := slices.Concat(a.parts, b.parts)
	return family{name: a.name + " / " + b.name, group: a.group + "_" + b.group, objectives: 2, parts: parts, build: func(id ID) (*Problem, error) {
		instances := pairedInstances(id.Instance)
		f, g := newFunction(parts[0], instances[0], id.Dimension), newFunction(parts[1], instances[1], id.Dimension)
		p := inBox(id, f, g)
		p.Nadir = []float64{f.Value(g.optimum), g.Value(f.optimum)}
		p.Reference, _ = referenceHypervolume(id)
		return p, nil
	}}
}

// pairedInstances returns the bbob instances behind a bi-objective one.
func pairedInstances(instance int) [2]int {
	if irregular, ok := map[int][2]int{1: {2, 4}, 2: {3, 5}, 9: {19, 21}, 15: {31, 34}}[instance]; ok {
		return irregular
	}
	return [2]int{2*instance + 1, 2*instance + 2}
}

//go:embed hypervolumes.txt
var hypervolumes string

// referenceHypervolume returns COCO's best known value, or else its placeholder 1.
func referenceHypervolume(id ID) (float64, bool) {
	_, rest, _ := strings.Cut(hypervolumes, fmt.Sprintf("\nf%d d%d ", id.Function, id.Dimension))
	line, _, _ := strings.Cut(rest, "\n")
	values := strings.Fields(line)
	if id.Instance > len(values) {
		return 1, false
	}
	value, err := strconv.ParseFloat(values[id.Instance-1], 64)
	return value, err == nil
}
