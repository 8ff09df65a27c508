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
	order, ends []int
	fronts      [][]int

	keys         []sortKey
	rank, counts []int
	last         []sortKey // per front, the member added last
	previous     []int     // per member, the one added to its front before it
	beats        []bool
}

// sortKey holds what most comparisons need, so that sorting stays in the cache.
type sortKey struct {
	first, second float64
	member        int
}

// Sort returns the fronts of the pool, best first: the members that none is
// better than, then those among the rest, and so on. A smaller violation comes
// before any relation. Within a front, members are in lexicographic order of
// their values, then by index. Should the relation have a cycle, all that it
// blocks share the last front, and the pool is marked.
//
// Sort takes O(n²) comparisons, but O(n log n) time for measured members with
// up to two objectives. The result is valid until the next call.
func (s *Sorter) Sort(pool *Pool, relation Relation) [][]int {
	s.order = identity(s.order, len(pool.Members))
	s.fronts = s.fronts[:0]
	start := 0
	for _, end := range s.split(pool, relation, s.order) {
		s.fronts = append(s.fronts, s.order[start:end:end])
		start = end
	}
	return s.fronts
}

// split reorders members front by front, and returns where each front ends.
func (s *Sorter) split(pool *Pool, relation Relation, members []int) []int {
	s.ends = s.ends[:0]
	violation := func(i, j int) int { return cmp.Compare(pool.Members[i].Violation, pool.Members[j].Violation) }
	if slices.ContainsFunc(members, func(i int) bool { return pool.Members[i].Violation != 0 }) {
		slices.SortFunc(members, violation)
	}
	for start, end := 0, 0; start < len(members); start = end {
		for end < len(members) && violation(members[start], members[end]) == 0 {
			end++
		}
		group := members[start:end]
		s.sortByValue(pool, group)
		s.rank = resize(s.rank, len(group))
		switch {
		case !paretoWhenMeasured(relation) || !pool.allMeasured(group):
			s.peel(pool, relation, group)
		case pool.Objectives() <= 2:
			s.sweep()
		default:
			s.scan(pool, group)
		}
		s.gather(group, start)
	}
	return s.ends
}

// sortByValue leaves members and s.keys in lexicographic order.
func (s *Sorter) sortByValue(pool *Pool, members []int) {
	s.keys = resize(s.keys, len(members))
	for at, i := range members {
		value := pool.Members[i].Value
		s.keys[at] = sortKey{value[0], value[min(1, len(value)-1)], i}
	}
	slices.SortFunc(s.keys, func(a, b sortKey) int {
		switch {
		case a.first < b.first:
			return -1
		case a.first > b.first:
			return 1
		}
		return cmp.Or(slices.Compare(pool.Members[a.member].Value, pool.Members[b.member].Value), a.member-b.member)
	})
	for at, key := range s.keys {
		members[at] = key.member
	}
}

// sweep ranks sorted measurements of up to two objectives. A front dominates a
// newcomer exactly if its latest member does.
func (s *Sorter) sweep() {
	s.last = s.last[:0]
	for at, key := range s.keys {
		rank := sort.Search(len(s.last), func(front int) bool {
			last := s.last[front]
			return key.second < last.second || key.second == last.second && key.first == last.first
		})
		if s.rank[at] = rank; rank == len(s.last) {
			s.last = append(s.last, key)
		} else {
			s.last[rank] = key
		}
	}
}

// scan ranks sorted measurements by putting each into the first front that
// does not dominate it (Zhang, Tian, Cheng and Jin 2015).
func (s *Sorter) scan(pool *Pool, members []int) {
	s.previous = resize(s.previous, len(members))
	latest := s.counts[:0]
	for at, i := range members {
		rank := sort.Search(len(latest), func(front int) bool {
			for other := latest[front]; other >= 0; other = s.previous[other] {
				if archive.Dominates(pool.Members[members[other]].Value, pool.Members[i].Value) {
					return false
				}
			}
			return true
		})
		if rank == len(latest) {
			latest = append(latest, -1)
		}
		s.rank[at], s.previous[at], latest[rank] = rank, latest[rank], at
	}
	s.counts = latest
}

// peel ranks by removing the unbeaten members again and again, which needs no
// transitivity.
func (s *Sorter) peel(pool *Pool, relation Relation, members []int) {
	n := len(members)
	s.beats, s.counts = resize(s.beats, n*n), resize(s.counts, n)
	clear(s.counts)
	for a, i := range members {
		for b, j := range members {
			s.beats[a*n+b] = a != b && relation.Better(pool, i, j)
			if s.beats[a*n+b] {
				s.counts[b]++
			}
		}
	}
	queue := s.previous[:0]
	for a, beaten := range s.counts {
		if beaten == 0 {
			s.rank[a], queue = 0, append(queue, a)
		}
	}
	deepest := -1
	for head := 0; head < len(queue); head++ {
		a := queue[head]
		deepest = s.rank[a]
		for b, beats := range s.beats[a*n : (a+1)*n] {
			if !beats {
				continue
			}
			if s.counts[b]--; s.counts[b] == 0 {
				s.rank[b], queue = deepest+1, append(queue, b)
			}
		}
	}
	for a, beaten := range s.counts {
		if beaten > 0 {
			s.rank[a], pool.Cyclic = deepest+1, true
		}
	}
	s.previous = queue
}

// gather orders members stably by rank, and records the ends of their fronts,
// counted from offset.
func (s *Sorter) gather(members []int, offset int) {
	s.counts = resize(s.counts, slices.Max(s.rank)+1)
	clear(s.counts)
	for _, rank := range s.rank {
		s.counts[rank]++
	}
	end := 0
	for rank, size := range s.counts {
		s.counts[rank] = end
		end += size
		s.ends = append(s.ends, offset+end)
	}
	for at, rank := range s.rank {
		members[s.counts[rank]] = s.keys[at].member
		s.counts[rank]++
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
