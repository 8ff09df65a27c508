package archive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Log is an archive of points in the unit cube, with the requests whose results
// are still to come. The zero value is empty and ready to use.
type Log struct {
	Archive
	// Tolerances holds, for each coordinate, how far a result without an ID may
	// lie from the request that it answers. Nil demands the very point.
	Tolerances []float64

	pending []Request
	issued  int
	// awaited counts the pending requests by the hash of their points.
	awaited map[uint64]int
	// places maps the hash of a point that was measured or answered to its latest entry.
	places map[uint64]int
}

// Request is a point that was asked for. IDs count from 1.
type Request struct {
	ID int
	X  []float64
}

// Issue adds a request for x, which the log keeps, and returns its ID.
func (l *Log) Issue(x []float64) int {
	if l.awaited == nil {
		l.awaited = map[uint64]int{}
	}
	l.awaited[number.Hash(0, x...)]++
	l.issued++
	l.pending = append(l.pending, Request{l.issued, x})
	return l.issued
}

// Pending returns the requests that have no result, the oldest first. The slice
// is valid until the log changes.
func (l *Log) Pending() []Request { return l.pending }

// PendingAt returns the ID of a pending request for x, or 0.
func (l *Log) PendingAt(x []float64) int {
	if len(l.pending) == 0 || l.awaited[number.Hash(0, x...)] == 0 {
		return 0
	}
	for _, r := range l.pending {
		if slices.Equal(r.X, x) {
			return r.ID
		}
	}
	return 0
}

// Find returns the latest entry that was measured at x or that answered a request for it.
func (l *Log) Find(x []float64) (index int, found bool) {
	index, found = l.places[number.Hash(0, x...)]
	return index, found
}

// Places counts the points that Find finds.
func (l *Log) Places() int { return len(l.places) }

// Record adds e as the answer to the pending request id, or if there is none to
// the nearest within the tolerances. It returns the entry's index and the ID of
// that request, which is 0 for a point that was not asked for.
func (l *Log) Record(id int, e Entry) (index, answered int) {
	if l.places == nil {
		l.places = map[uint64]int{}
	}
	index = l.Add(e)
	if !e.Outside {
		l.places[number.Hash(0, e.X...)] = index
	}
	at := slices.IndexFunc(l.pending, func(r Request) bool { return r.ID == id })
	if at < 0 {
		at = l.nearestPending(e.X)
	}
	if at < 0 {
		return index, 0
	}
	request := l.pending[at]
	hash := number.Hash(0, request.X...)
	l.places[hash] = index
	l.awaited[hash]--
	if l.awaited[hash] == 0 {
		delete(l.awaited, hash)
	}
	l.pending = slices.Delete(l.pending, at, at+1)
	return index, request.ID
}

func (l *Log) nearestPending(x []float64) int {
	nearest, least := -1, math.Inf(1)
	for at, r := range l.pending {
		distance := floats.Distance(r.X, x, 2)
		within := distance == 0 || l.Tolerances != nil
		for i, tolerance := range l.Tolerances {
			within = within && math.Abs(r.X[i]-x[i]) <= tolerance
		}
		if within && distance < least {
			nearest, least = at, distance
		}
	}
	return nearest
}
