package pal

import (
	"math"
	"slices"
)

// leafSize is the number of corners that a leaf of a cornerTree scans.
const leafSize = 8

// A cornerTree holds one corner for each of a shrinking set of rows, and finds
// a corner that is nowhere above a query. It is a k-d tree over all coordinates
// but the last, whose nodes know the least coordinates below them. With two
// objectives that makes it a segment tree, and every operation O(log n).
type cornerTree struct {
	corner  func(row int) []float64
	m       int
	rows    []int
	place   []int // each row's position in rows
	removed []bool
	least   []float64 // m per node; node i has the children 2i and 2i+1
}

// newCornerTree takes ownership of rows, which are below size.
func newCornerTree(rows []int, size, m int, corner func(row int) []float64) *cornerTree {
	t := &cornerTree{corner: corner, m: m, rows: rows, place: make([]int, size), removed: make([]bool, size)}
	t.least = make([]float64, m*(4*len(rows)/leafSize+2))
	t.build(1, 0, len(rows), 0)
	for i, row := range rows {
		t.place[row] = i
	}
	return t
}

func (t *cornerTree) build(node, from, to, axis int) {
	if to-from > leafSize {
		middle, next := (from+to)/2, (axis+1)%max(1, t.m-1)
		partition(t.rows[from:to], middle-from, func(row int) float64 { return t.corner(row)[axis] })
		t.build(2*node, from, middle, next)
		t.build(2*node+1, middle, to, next)
	}
	t.refresh(node, from, to)
}

// partition moves the k items of least key to the front, in expected linear time.
func partition(items []int, k int, key func(int) float64) {
	for lo, hi := 0, len(items)-1; lo < hi && k <= hi; {
		pivot, i, j := key(items[(lo+hi)/2]), lo, hi
		for i <= j {
			for key(items[i]) < pivot {
				i++
			}
			for key(items[j]) > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			hi = j
		case k >= i:
			lo = i
		default:
			return
		}
	}
}

func (t *cornerTree) bound(node int) []float64 { return t.least[node*t.m : (node+1)*t.m] }

func (t *cornerTree) refresh(node, from, to int) {
	least := t.bound(node)
	for j := range least {
		if to-from > leafSize {
			least[j] = min(t.bound(2 * node)[j], t.bound(2*node + 1)[j])
			continue
		}
		least[j] = math.Inf(1)
		for _, row := range t.rows[from:to] {
			if !t.removed[row] {
				least[j] = min(least[j], t.corner(row)[j])
			}
		}
	}
}

func (t *cornerTree) remove(row int) {
	t.removed[row] = true
	t.repair(1, 0, len(t.rows), t.place[row])
}

func (t *cornerTree) repair(node, from, to, place int) {
	if middle := (from + to) / 2; to-from > leafSize && place < middle {
		t.repair(2*node, from, middle, place)
	} else if to-from > leafSize {
		t.repair(2*node+1, middle, to, place)
	}
	t.refresh(node, from, to)
}

// A query asks for a corner that is nowhere above the point and belongs to
// another row than except. A strict query does not accept the point itself.
type query struct {
	point  []float64
	except int
	strict bool
}

func (q *query) accepts(corner []float64) bool {
	for j, v := range corner {
		if v > q.point[j] {
			return false
		}
	}
	return !q.strict || !slices.Equal(corner, q.point)
}

// find returns a row that answers the query, or −1.
func (t *cornerTree) find(q query) int { return t.search(&q, 1, 0, len(t.rows)) }

func (t *cornerTree) search(q *query, node, from, to int) int {
	if !q.accepts(t.bound(node)) {
		return -1
	}
	if to-from <= leafSize {
		for _, row := range t.rows[from:to] {
			if !t.removed[row] && row != q.except && q.accepts(t.corner(row)) {
				return row
			}
		}
		return -1
	}
	if row := t.search(q, 2*node, from, (from+to)/2); row >= 0 {
		return row
	}
	return t.search(q, 2*node+1, (from+to)/2, to)
}
