package sapeo

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/hazard"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// member is a host's individual with the loop's notes on it.
type member struct {
	*host.Individual
	// x is the point of the space that the individual stands for, and point is
	// x in the unit cube: Individual.X moved onto allowed values.
	x, point []float64
	// optional says that the selection need not wait for this trial.
	optional bool
	// wanted is why it must be measured, and paid is why it was.
	wanted, paid Cause
}

// ledger keeps account of what is measured and what is pending, so that no
// point is paid for twice.
type ledger struct {
	task     problems.Task
	size     float64 // of the space, as far as it can be told apart
	measured archive.Archive
	hazards  *hazard.Map
	// known maps a point of the space to its entry. It is empty under noise.
	known map[string]int
	// pending holds, per trial under way, the members that await it.
	pending [][]*member
	// strangers maps the entries that were not asked for to their points.
	strangers map[int][]float64
	key       []byte
}

func newLedger(task problems.Task) *ledger {
	l := &ledger{task: task, size: task.Space.Size(), known: map[string]int{}, strangers: map[int][]float64{}}
	l.hazards = hazard.New(&l.measured)
	return l
}

func (l *ledger) spent() int { return l.measured.Len() + len(l.pending) }

func (l *ledger) exhausted() bool {
	return !l.task.Noisy && float64(len(l.known)+len(l.pending)) >= l.size
}

// member returns a member for the coordinates u.
func (l *ledger) member(u []float64) *member {
	m := &member{Individual: &host.Individual{X: u}}
	l.locate(m)
	return m
}

// memberAt returns a member for the point x of the space.
func (l *ledger) memberAt(x []float64) *member {
	point := l.encode(x)
	return &member{Individual: &host.Individual{X: slices.Clone(point)}, x: x, point: point}
}

// locate finds the point of the space that m stands for.
func (l *ledger) locate(m *member) {
	if m.x == nil {
		m.x = l.task.Space.Decode(make([]float64, 0, len(l.task.Space)), m.X)
		m.point = l.encode(m.x)
	}
}

func (l *ledger) encode(x []float64) []float64 {
	point := l.task.Space.Encode(make([]float64, 0, len(x)), x)
	if len(point) == 0 {
		return []float64{0} // every variable is fixed, but a host needs a dimension
	}
	return point
}

// keyOf returns the bytes that identify x, valid until the next call.
func (l *ledger) keyOf(x []float64) []byte {
	l.key = l.key[:0]
	for _, v := range x {
		l.key = binary.LittleEndian.AppendUint64(l.key, math.Float64bits(v+0)) // −0 + 0 = 0
	}
	return l.key
}

func (l *ledger) pendingAt(x []float64) int {
	return slices.IndexFunc(l.pending, func(waiting []*member) bool { return slices.Equal(waiting[0].x, x) })
}

// seen reports whether x is measured or pending, and not worth repeating.
func (l *ledger) seen(x []float64) bool {
	_, known := l.known[string(l.keyOf(x))]
	return !l.task.Noisy && (known || l.pendingAt(x) >= 0)
}

// open reports whether m still lacks a trial. If its point already has one,
// m now shares it.
func (l *ledger) open(m *member) bool {
	if m.Measured || m.Pending {
		return false
	}
	if !l.seen(m.x) {
		return true
	}
	if i := l.pendingAt(m.x); i >= 0 {
		m.Pending, l.pending[i] = true, append(l.pending[i], m)
	} else {
		l.settle(m, l.known[string(l.keyOf(m.x))])
	}
	return false
}

// issue starts the trial of an open member, and returns its point.
func (l *ledger) issue(m *member) []float64 {
	m.Pending, l.pending = true, append(l.pending, []*member{m})
	return m.x
}

func (l *ledger) record(trial algorithm.Trial) error {
	if len(trial.X) != len(l.task.Space) {
		return l.task.Space.Check(trial.X)
	}
	entry := archive.Entry{X: l.encode(trial.X), Failed: trial.Failed() || l.task.Check(trial.Outcome) != nil}
	if !number.AllFinite(entry.X) {
		return fmt.Errorf("cannot place the trial: %w", l.task.Space.Check(trial.X))
	}
	if !entry.Failed {
		entry.Objectives, entry.Constraints = slices.Clone(trial.Objectives), slices.Clone(trial.Constraints)
	}
	inside := l.task.Space.Check(trial.X) == nil
	entry.Outside = !inside
	index := l.measured.Add(entry)
	if inside && !l.task.Noisy {
		l.known[string(l.keyOf(trial.X))] = index
	}
	if i := l.pendingAt(trial.X); i >= 0 {
		for _, m := range l.pending[i] {
			l.settle(m, index)
		}
		l.pending = slices.Delete(l.pending, i, i+1)
	} else if inside && !entry.Failed {
		l.strangers[index] = slices.Clone(trial.X)
	}
	return nil
}

// settle gives m the values of an entry.
func (l *ledger) settle(m *member, index int) {
	entry := l.measured.At(index)
	m.Measured, m.Pending = true, false
	m.Objectives, m.Violation = entry.Objectives, entry.Violation()
	if entry.Failed {
		m.Objectives, m.Violation = slices.Repeat([]float64{math.Inf(1)}, l.task.Objectives), math.Inf(1)
	}
}

// bestStrangers returns members for the best of the results that were not
// asked for, spread along their front, and forgets the rest.
func (l *ledger) bestStrangers() []*member {
	if len(l.strangers) == 0 {
		return nil
	}
	var candidates archive.Archive
	var indices []int
	for i := range l.measured.Len() {
		if l.strangers[i] != nil {
			candidates.Add(l.measured.At(i))
			indices = append(indices, i)
		}
	}
	const most = 100 // a larger pool would only slow the selection
	var best []*member
	front := candidates.Front()
	for i := 0; i < len(front); i += 1 + len(front)/most {
		m := l.memberAt(l.strangers[indices[front[i]]])
		l.settle(m, indices[front[i]])
		best = append(best, m)
	}
	clear(l.strangers)
	return best
}

// unseen returns an open member from draw, or failing that from anywhere. If
// it finds none, it declares the space exhausted and returns nil.
func (l *ledger) unseen(draw func() []float64, rng *rand.Rand) *member {
	const fromHost, inAll = 20, 1 << 20
	anywhere := host.Setup{Dimension: max(l.task.Space.Width(), 1), Rand: rng}.Uniform
	for try := range inAll {
		if try == fromHost {
			draw = anywhere
		}
		if m := l.member(draw()); !l.seen(m.x) {
			return m
		}
	}
	l.size = 0
	return nil
}
