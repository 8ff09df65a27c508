package archive

import (
	"slices"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// leafSize is the most points in a leaf. Vector instructions make a scan of so
// many about as cheap as a few steps through the tree.
const leafSize = 128

// node is a k-d tree of entries. A node is rebuilt when it has doubled, which
// keeps the tree balanced in whatever order they come.
type node struct {
	low, high   []float64 // the smallest box around its points
	size, limit int

	// An inner node sends new points below cut to its first half.
	halves *[2]node
	axis   int
	cut    float64

	// A leaf has a column of points for each member.
	members []int
	points  linalg.Matrix
}

// extend takes in the entries that the root n does not hold yet.
func (n *node) extend(entries []Entry) {
	if len(entries) <= n.limit {
		for n.size < len(entries) {
			n.insert(entries, n.size)
		}
		return
	}
	all := make([]int, len(entries))
	for i := range all {
		all[i] = i
	}
	n.build(entries, all)
}

func (n *node) insert(entries []Entry, index int) {
	if n.size == n.limit {
		n.build(entries, append(n.collect(make([]int, 0, n.size+1)), index))
		return
	}
	x := entries[index].X
	n.enclose(x)
	switch n.size++; {
	case n.halves == nil:
		n.members = append(n.members, index)
		n.points.Grow(len(x), n.size)
		n.points.SetColumn(n.size-1, x)
	case x[n.axis] < n.cut:
		n.halves[0].insert(entries, index)
	default:
		n.halves[1].insert(entries, index)
	}
}

// build makes n a balanced tree of members, which it reorders.
func (n *node) build(entries []Entry, members []int) {
	first := entries[members[0]].X
	*n = node{low: slices.Clone(first), high: slices.Clone(first), size: len(members), limit: leafSize}
	for _, i := range members {
		n.enclose(entries[i].X)
	}
	if n.size <= leafSize {
		n.members = slices.Sorted(slices.Values(members))
		n.points.Reset(len(first), n.size)
		for j, i := range n.members {
			n.points.SetColumn(j, entries[i].X)
		}
		return
	}
	middle := n.split(entries, members)
	n.halves, n.limit = new([2]node), 2*n.size
	n.halves[0].build(entries, members[:middle])
	n.halves[1].build(entries, members[middle:])
}

// split cuts the longest side of the box near the median, and returns where the
// second half of members begins. Those on the cut go to both (Hoare's partition).
func (n *node) split(entries []Entry, members []int) int {
	for a := range n.low {
		if n.high[a]-n.low[a] > n.high[n.axis]-n.low[n.axis] {
			n.axis = a
		}
	}
	at := func(i int) float64 { return entries[members[i]].X[n.axis] }
	var sample [15]float64
	for s := range sample {
		sample[s] = at(s * (len(members) - 1) / (len(sample) - 1))
	}
	slices.Sort(sample[:])
	n.cut = sample[len(sample)/2]
	for i, j := 0, len(members)-1; ; i, j = i+1, j-1 {
		for at(i) < n.cut {
			i++
		}
		for at(j) > n.cut {
			j--
		}
		if i >= j {
			return i
		}
		members[i], members[j] = members[j], members[i]
	}
}

func (n *node) enclose(x []float64) {
	for a, v := range x {
		n.low[a], n.high[a] = min(n.low[a], v), max(n.high[a], v)
	}
}

// collect appends the members of all leaves to dst.
func (n *node) collect(dst []int) []int {
	if n.halves == nil {
		return append(dst, n.members...)
	}
	return n.halves[1].collect(n.halves[0].collect(dst))
}
