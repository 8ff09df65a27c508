package dominance

import (
	"cmp"
	"slices"
	"sort"

	"github.com/sapeo-go/sapeo/archive"
)

// Sorter ranks a pool by a partial order. It keeps its memory from one call to
// the next. The zero value is ready to use.
type Sorter struct {
	order  []int
	fronts [][]int
	beats  []bool
	beaten []int
}

// Sort returns the fronts of the pool, best first: the members that none is
// better than, then those among the rest, and so on. "Better" is meant as in
// [Pool.Precedes]. Within a front, members are in order of their violations, then
// their values, then by index. Should the relation have a cycle, all that it
// blocks share the last front, and the pool is marked unless the relation is built in.
//
// Sort takes O(n²) comparisons, but O(n log n) time for measured members with
// up to two objectives, and for [Means] with one. The result is valid until the next call.
func (s *Sorter) Sort(pool *Pool, relation Relation) [][]int {
	s.order = identity(s.order, len(pool.Members))
	return s.split(pool, relation, s.order)
}

// split returns the fronts of some members, and reorders those front by front.
func (s *Sorter) split(pool *Pool, relation Relation, members []int) [][]int {
	slices.SortFunc(members, pool.compare)
	s.fronts = s.fronts[:0]
	inDoubt := pool.anyInDoubt(members) && pool.caution(relation, 1) > 0 // so violations make no groups
	for start, end := 0, 0; start < len(members); start = end {
		if inDoubt {
			end = len(members)
		}
		for end < len(members) && cmp.Compare(pool.Members[members[start]].Violation, pool.Members[members[end]].Violation) == 0 {
			end++
		}
		if group := members[start:end]; pool.followsValues(relation, group) {
			s.scan(pool, group)
		} else {
			s.peel(pool, relation, group)
		}
	}
	for _, front := range s.fronts {
		members = members[copy(members, front):]
	}
	return s.fronts
}

// followsValues reports whether, among sorted members of equal violation, the
// relation is known to be Pareto dominance between their values.
func (p *Pool) followsValues(relation Relation, members []int) bool {
	if _, means := relation.(Means); !means || p.Objectives() > 1 {
		return builtIn(relation) && p.allCertain(members)
	}
	// The model's scale rises, but rounding can make or break a tie.
	for at := 1; at < len(members); at++ {
		a, b := &p.Members[members[at-1]], &p.Members[members[at]]
		rises := a.Mean[0] < b.Mean[0] && a.Value[0] < b.Value[0]
		level := a.Mean[0] == b.Mean[0] && a.Value[0] == b.Value[0]
		if !rises && !level {
			return p.allCertain(members)
		}
	}
	return true
}

// compare orders members by violation, then by their values, then by index.
func (p *Pool) compare(i, j int) int {
	a, b := &p.Members[i], &p.Members[j]
	if order := cmp.Compare(a.Violation, b.Violation); order != 0 {
		return order
	}
	return cmp.Or(slices.Compare(a.Value, b.Value), i-j)
}

// place adds a member to a front, which may be the next to begin.
func (s *Sorter) place(member, rank int) {
	if rank == len(s.fronts) {
		s.fronts = resize(s.fronts, rank+1)
		s.fronts[rank] = s.fronts[rank][:0]
	}
	s.fronts[rank] = append(s.fronts[rank], member)
}

// scan ranks sorted members by their values, putting each into the first front
// that does not dominate it (Zhang, Tian, Cheng and Jin 2015). With up to two
// objectives, a front dominates a newcomer exactly if its latest member does.
func (s *Sorter) scan(pool *Pool, members []int) {
	first := len(s.fronts)
	for _, i := range members {
		value := pool.Members[i].Value
		rank := sort.Search(len(s.fronts)-first, func(rank int) bool {
			rivals := s.fronts[first+rank]
			if len(value) <= 2 {
				rivals = rivals[len(rivals)-1:]
			}
			return !slices.ContainsFunc(rivals, func(j int) bool { return archive.Dominates(pool.Members[j].Value, value) })
		})
		s.place(i, first+rank)
	}
}

// peel ranks by removing the unbeaten members again and again, which needs no
// transitivity.
func (s *Sorter) peel(pool *Pool, relation Relation, members []int) {
	n := len(members)
	s.beats, s.beaten = resize(s.beats, n*n), resize(s.beaten, n)
	clear(s.beaten)
	for a, i := range members {
		for b, j := range members {
			s.beats[a*n+b] = a != b && pool.Precedes(relation, i, j)
			if s.beats[a*n+b] {
				s.beaten[b]++
			}
		}
	}
	front, rest := make([]int, 0, n), identity(nil, n)
	for rank := len(s.fronts); len(rest) > 0; rank++ {
		front = slices.DeleteFunc(append(front[:0], rest...), func(a int) bool { return s.beaten[a] > 0 })
		rest = slices.DeleteFunc(rest, func(a int) bool { return s.beaten[a] == 0 })
		if len(front) == 0 {
			front, rest = rest, nil
			// A relation of ours is not at fault: an overflow has set a mean against its value.
			pool.Cyclic = pool.Cyclic || !builtIn(relation)
		}
		for _, a := range front {
			s.place(members[a], rank)
			for _, b := range rest {
				if s.beats[a*n+b] {
					s.beaten[b]--
				}
			}
		}
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func identity(s []int, n int) []int {
	s = resize(s, n)
	for i := range s {
		s[i] = i
	}
	return s
}
