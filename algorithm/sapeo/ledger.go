package sapeo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/hazard"
)

// member is a host's individual with the loop's notes on it.
type member struct {
	*host.Individual
	// point is Individual.X moved onto allowed values. It is nil until it is needed.
	point []float64
	// optional says that the selection need not wait for this trial.
	optional bool
	// wanted is why it must be measured, and paid is why it was.
	wanted, paid Cause
	// proposer is as in [Origin].
	proposer int
	// result is that of its latest trial, if that ended while it was this member.
	result *archive.Entry
}

// ledger ties members to the trials of a log, so that no point is paid for twice.
type ledger struct {
	task    problems.Task
	domain  problems.Domain
	size    float64   // of the space, as far as it can be told apart
	start   []float64 // the coordinates of the task's starting point
	log     archive.Log
	hazards *hazard.Map
	// waiting holds, by the ID of a request, the members that await its result.
	waiting map[int][]*member
	// batched says that several trials have been under way at once.
	batched bool
	// unasked holds the results that answered no request, until the host has seen them.
	unasked archive.Archive
}

func newLedger(task problems.Task) *ledger {
	const rounding = 1e-3 // of its range, by which a real value may differ from the one asked for
	l := &ledger{task: task, domain: task.Domain(), size: task.Space.Size(), waiting: map[int][]*member{}}
	l.log.Choices, l.log.Tolerances = l.domain.Choices, slices.Repeat([]float64{rounding}, len(l.domain.Axes))
	for _, i := range l.domain.Discrete() {
		l.log.Tolerances[i] = 0
	}
	if task.Start != nil {
		l.start = l.domain.Encode(task.Start)
	}
	l.hazards = hazard.New(&l.log.Archive)
	return l
}

func (l *ledger) spent() int { return l.log.Len() + len(l.waiting) }

func (l *ledger) exhausted() bool {
	return !l.task.Noisy && float64(l.log.Places()+len(l.waiting)) >= l.size
}

// snap returns the allowed point that u stands for. One that is known stays as it
// is, where decoding could round it.
func (l *ledger) snap(u []float64) []float64 {
	if _, known := l.log.Find(u); known && l.domain.Allows(u) || slices.Equal(u, l.start) {
		return u
	}
	return l.domain.Snap(u)
}

// decode returns a point in the user's units.
func (l *ledger) decode(point []float64) []float64 {
	if slices.Equal(point, l.start) {
		return slices.Clone(l.domain.Canonical(l.task.Start))
	}
	return l.domain.Decode(point)
}

// member returns a member for the coordinates u.
func (l *ledger) member(u []float64) *member {
	point := l.snap(u)
	if !l.domain.Allows(u) {
		u = slices.Clone(point) // Beyond a rule all is level, so a host would lose its way there.
	}
	return &member{Individual: &host.Individual{X: u}, point: point}
}

// locate returns the allowed point that m stands for.
func (l *ledger) locate(m *member) []float64 {
	if m.point == nil {
		m.point = l.snap(m.X)
	}
	return m.point
}

// seen reports whether point is measured or pending, and not worth repeating.
func (l *ledger) seen(point []float64) bool {
	_, known := l.log.Find(point)
	return !l.task.Noisy && (known || l.log.PendingAt(point) != 0)
}

// open reports whether m still lacks a trial. If its point already has one,
// m now shares it.
func (l *ledger) open(m *member) bool {
	if m.Measured || m.Pending {
		return false
	}
	if !l.seen(l.locate(m)) {
		return true
	}
	if index, known := l.log.Find(m.point); known {
		l.settle(m, l.log.At(index))
	} else {
		l.await(m, l.log.PendingAt(m.point))
	}
	return false
}

// issue starts the trial of an open member.
func (l *ledger) issue(m *member) algorithm.Request {
	id := l.log.Issue(m.point)
	l.await(m, id)
	l.batched = l.batched || len(l.waiting) > 1
	return algorithm.Request{ID: id, X: l.decode(m.point)}
}

func (l *ledger) await(m *member, id int) {
	m.Pending = true
	l.waiting[id] = append(l.waiting[id], m)
}

func (l *ledger) record(trial algorithm.Trial) error {
	fault := l.task.Space.Check(trial.X)
	if len(trial.X) != len(l.task.Space) {
		return fault
	}
	entry := archive.Entry{X: l.domain.Encode(trial.X), Outside: fault != nil || l.domain.Check(trial.X) != nil}
	if !number.AllFinite(entry.X) {
		return fmt.Errorf("cannot place the trial: %w", fault)
	}
	outcome := trial.Summed()
	entry.Failed = trial.Failed() || l.task.Check(outcome) != nil
	if !entry.Failed {
		entry.Objectives, entry.Constraints = outcome.Objectives, outcome.Constraints
		entry.Residuals = list.Map(outcome.Residuals, slices.Clone)
	}
	index, id := l.log.Record(trial.ID, entry)
	for _, m := range l.waiting[id] {
		l.settle(m, l.log.At(index))
	}
	delete(l.waiting, id)
	if id == 0 {
		l.unasked.Add(entry)
	}
	return nil
}

// settle gives m the values of an entry.
func (l *ledger) settle(m *member, entry archive.Entry) {
	m.Measured, m.Pending, m.result = true, false, &entry
	m.Objectives, m.Violation = entry.Objectives, entry.Violation()
	if entry.Failed {
		m.Objectives, m.Violation = slices.Repeat([]float64{math.Inf(1)}, l.task.Objectives), math.Inf(1)
	}
}

// takeUnasked returns members for the best of the results that were not asked
// for, spread along their front, and forgets the rest.
func (l *ledger) takeUnasked() (best []*member) {
	const most = 100 // a larger pool would only slow the selection
	front := l.unasked.Front()
	if len(front) == 0 {
		front = l.unasked.Ranking()
		front = front[:min(len(front), 1)]
	}
	for i := 0; i < len(front); i += 1 + len(front)/most {
		entry := l.unasked.At(front[i])
		m := l.member(entry.X)
		l.settle(m, entry)
		best = append(best, m)
	}
	if l.unasked.Len() > 0 {
		l.unasked = archive.Archive{}
	}
	return best
}

// unseen returns an open member from draw, or failing that from anywhere. If
// it finds none, it declares the space exhausted and returns nil.
func (l *ledger) unseen(draw func() []float64, rng *rand.Rand) *member {
	const fromHost, inABox, underRules = 20, 1 << 20, 1 << 13
	anywhere := host.Setup{Dimension: len(l.domain.Axes), Domain: l.domain, Rand: rng}.Uniform
	inAll := inABox
	if l.domain.Ruled() {
		inAll = underRules
	}
	for try := range inAll {
		if try == fromHost {
			draw = anywhere
		}
		if m := l.member(draw()); !l.seen(m.point) {
			return m
		}
	}
	l.size = 0
	return nil
}

// failureViolation ranks a point that has failed or is doomed: behind any breach
// of the constraints, and by its depth, which shows a host the way out.
func failureViolation(depth float64) float64 { return 1e300 * (1 + min(depth, 1e6)) }

// unlucky reports whether m failed among points that did not. Such a failure
// says nothing about the place, so m is better ranked by its prediction.
func (l *ledger) unlucky(m *member) bool {
	return math.IsInf(m.Violation, 1) && !l.hazards.Doomed(l.locate(m))
}

// violation is what a selection sees of a measured member's violation.
func (l *ledger) violation(m *member) float64 {
	if math.IsInf(m.Violation, 1) {
		return failureViolation(l.hazards.Depth(l.locate(m)))
	}
	return m.Violation
}
