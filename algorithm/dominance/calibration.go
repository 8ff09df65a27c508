package dominance

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Calibration makes the relations of a selection keep their promise when the model is wrong.
//
// It widens all deviations by a factor from a ladder. For each factor it counts the
// pairs that the relations would have ordered, and those that later measurements
// reversed, and it takes the least factor whose record keeps the promise (conformal
// risk control: Angelopoulos, Bates, Fisch, Lei and Schuster 2024). So it orders
// nothing until the model has earned it. Decisions that nothing tests leave no record,
// so it also pays for spot checks.
//
// In each generation call Begin, then Select in place of the selection's own, and
// Observe once the results are in. Each run needs its own Calibration.
type Calibration struct {
	selection Selection
	relations []Relation
	promise   float64

	records [rungs]record
	// idle counts the generations without an evaluation, of which patience may pass unchecked.
	idle, patience int

	// The rest is of the generation under way.
	widening float64
	known    int // the members that were measured when it began
	repeats  int
	checked  bool
}

// The ladder's factors are step⁰, step¹, and so on. Errors have heavy tails, so it reaches far.
const (
	rungs = 32
	step  = 1.7
)

// NewCalibration returns the calibration of a selection for pools with so many objectives
// and this Z. It returns nil unless the selection is [Relational], and all its
// relations promise more than the toss of a coin.
func NewCalibration(selection Selection, objectives int, z float64) *Calibration {
	relations := RelationsOf(selection)
	pool := Pool{Members: []Member{Measurement(make([]float64, objectives)...)}, Z: z}
	promise := pool.Promise(relations)
	if len(relations) == 0 || promise >= coinToss {
		return nil
	}
	return &Calibration{selection: selection, relations: relations, promise: promise, widening: 1}
}

// Begin starts a generation with its pool as first predicted, and returns the factor
// on the deviations until the next one.
func (c *Calibration) Begin(pool *Pool) (widening float64) {
	c.known, c.repeats, c.checked, c.widening = pool.countMeasured(), 0, false, c.earned()
	return c.widening
}

// earned returns the least factor that the record supports, with a margin.
func (c *Calibration) earned() float64 {
	const (
		// So many tests prove nothing: fewer for each rung by which the gaps must be larger, and more after errors.
		probation, fall, relapse = 8, 0.85, 10
		// A record that passes may have been lucky, so each tenth of wrong pairs costs a rung more.
		rungsPerShare = 10
		boundless     = 1e30
	)
	for rung, r := range c.records {
		height := float64(rung)
		if r.wrong <= c.promise*(r.tested-probation*math.Pow(fall, height)-relapse*math.Sqrt(r.wrong)) {
			return math.Pow(step, height+rungsPerShare*(r.wrong+1)/(r.tested+1))
		}
	}
	return boundless
}

// Select implements Selection, on the model's own pool. Beside what the selection
// needs, it asks for spot checks and for repeats of noisy measurements.
func (c *Calibration) Select(pool *Pool, survivors int, tieBreak Criterion) Decision {
	wide := pool.Widened(c.widening)
	decision := c.selection.Select(wide, survivors, tieBreak)
	pool.Cyclic = pool.Cyclic || wide.Cyclic
	if len(decision.Evaluate) > 0 {
		return decision
	}
	if c.repeats < survivors {
		if i := wide.worthRepeating(c.relations, survivors); i >= 0 {
			c.repeats++
			return Decision{Evaluate: []int{i}}
		}
	}
	if !c.checked {
		c.checked = true
		if i := c.spotCheck(pool, decision.Order); i >= 0 {
			return Decision{Evaluate: []int{i}, SpotCheck: true}
		}
	}
	if pool.Objectives() == 1 { // A wide interval reaches an early front, but earns no better rank.
		slices.SortFunc(decision.Order[:survivors], pool.compare)
		slices.SortFunc(decision.Order[survivors:], pool.compare)
	}
	return decision
}

// spotCheck returns the best member that is only predicted, which may also be a new
// best, if it leads the ranking or the model has gone untested for too long. Else it returns −1.
func (c *Calibration) spotCheck(pool *Pool, order []int) int {
	rank := slices.IndexFunc(order, func(i int) bool { return !pool.measured(i) })
	if rank < 0 {
		return -1
	}
	due := rank == 0
	if pool.countMeasured() == c.known {
		c.idle++
		due = c.idle > c.patience
	}
	if !due {
		return -1
	}
	return order[rank]
}

// Observe takes in a pool as first predicted, and its members as they are known now.
// Of those it reads Value, Violation and Measured.
func (c *Calibration) Observe(predicted *Pool, outcome []Member) {
	const memory = 40 // measurements, after which the record counts 1/e as much
	isFresh := func(i int) bool { return outcome[i].Measured && !predicted.measured(i) }
	fresh := list.Filter(identity(nil, len(outcome)), isFresh)
	if len(fresh) == 0 {
		return
	}
	c.pace(predicted, outcome, fresh)
	var pairs [][2]int
	for i := range outcome {
		for j := range outcome {
			if i != j && (isFresh(i) || isFresh(j)) {
				pairs = append(pairs, [2]int{i, j})
			}
		}
	}
	pool, fade := predicted.Clone(), math.Exp(-float64(len(fresh))/memory)
	for rung := range c.records {
		pairs = slices.DeleteFunc(pairs, func(pair [2]int) bool { return !pool.precedesBySome(c.relations, pair[0], pair[1]) })
		r := &c.records[rung]
		r.tested, r.wrong = fade*r.tested, fade*r.wrong
		for _, pair := range pairs {
			r.add(&outcome[pair[0]], &outcome[pair[1]])
		}
		if len(pairs) > 0 {
			pool.widen(step)
		}
	}
}

// record counts the ordered pairs that were put to the test, and those that failed it.
type record struct{ tested, wrong float64 }

func (r *record) add(better, worse *Member) {
	// While one member is predicted only the other's error can show, and the predicted one is the bolder.
	const partial = 1.0 / 3
	if better.Measured && worse.Measured {
		r.tested++
	} else {
		r.tested += partial
	}
	if Reversed(better, worse) {
		r.wrong++
	}
}

// pace doubles the wait for the next spot check while single measurements suffice, and
// fall within their intervals.
func (c *Calibration) pace(predicted *Pool, outcome []Member, fresh []int) {
	const longest = 7 // generations; a model can be exact in one place and blind in the next
	c.idle, c.patience = 0, min(2*c.patience+1, longest)
	forecast := &predicted.Members[fresh[0]]
	for k, value := range outcome[fresh[0]].Value {
		if len(fresh) > 1 || math.Abs(value-forecast.Value[k]) > c.widening*predicted.Z*forecast.spread()[k] {
			c.patience = 0
		}
	}
}

// Reversed reports whether better, which was ordered before worse, has turned out to have
// a larger violation, or at an equal one to be worse in some objective.
func Reversed(better, worse *Member) bool {
	if better.Violation != worse.Violation {
		return better.Violation > worse.Violation
	}
	for k, value := range better.Value {
		if value > worse.Value[k] {
			return true
		}
	}
	return false
}
