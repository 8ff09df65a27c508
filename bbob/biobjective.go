package bbob

import (
	_ "embed" // for the reference hypervolumes
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const basicPairs = 55

// pairs holds the two bbob functions of each bi-objective one.
var pairs = func() (pairs [][2]int) {
	basic := []int{1, 2, 6, 8, 13, 14, 15, 17, 20, 21}
	for i, a := range basic {
		for _, b := range basic[i:] {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	// The extension adds the other pairs within each group, leaving out f16.
	for _, group := range [][]int{{1, 2, 3, 4, 5}, {6, 7, 8, 9}, {10, 11, 12, 13, 14}, {15, 17, 18, 19}, {20, 21, 22, 23, 24}} {
		for i, a := range group {
			for _, b := range group[i+1:] {
				if pair := [2]int{a, b}; !slices.Contains(pairs, pair) {
					pairs = append(pairs, pair)
				}
			}
		}
	}
	return pairs
}()

// pairedInstances returns the bbob instances behind a bi-objective one.
func pairedInstances(instance int) [2]int {
	switch instance {
	case 1:
		return [2]int{2, 4}
	case 2:
		return [2]int{3, 5}
	case 9:
		return [2]int{19, 21}
	case 15:
		return [2]int{31, 34}
	}
	return [2]int{2*instance + 1, 2*instance + 2}
}

//go:embed hypervolumes.txt
var hypervolumes string

// referenceHypervolume returns COCO's best known value, if it has one.
func referenceHypervolume(id ID) (float64, bool) {
	_, rest, _ := strings.Cut(hypervolumes, fmt.Sprintf("\nf%d d%d ", id.Function, id.Dimension))
	line, _, _ := strings.Cut(rest, "\n")
	values := strings.Fields(line)
	if id.Instance > len(values) {
		return 0, false
	}
	value, err := strconv.ParseFloat(values[id.Instance-1], 64)
	return value, err == nil
}
