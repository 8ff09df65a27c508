package cocolog

import "math"

const (
	levelsPerDecade = 20
	precision       = 1e-8
	linearStep      = 1e5
)

// targetTrigger fires when Δ falls to a new level on a logarithmic scale or,
// which matters only for large values, on a linear one.
type targetTrigger struct {
	logTarget, linearTarget float64
}

func newTargetTrigger() targetTrigger { return targetTrigger{math.Inf(1), math.Inf(1)} }

func (t *targetTrigger) fires(delta float64) bool {
	var logTarget, linearTarget float64
	switch level := levelsPerDecade * math.Log10(max(math.Abs(delta), precision)); {
	case delta > 0:
		logTarget = math.Pow(10, math.Ceil(level)/levelsPerDecade)
	case delta < 0:
		logTarget = -math.Pow(10, math.Floor(level)/levelsPerDecade)
	}
	if math.Abs(delta) >= 1e-12 {
		linearTarget = linearStep * math.Ceil(delta/linearStep)
	}
	fired := logTarget < t.logTarget || linearTarget < t.linearTarget
	t.logTarget, t.linearTarget = min(t.logTarget, logTarget), min(t.linearTarget, linearTarget)
	return fired
}

func (t *targetTrigger) last() float64 { return min(t.logTarget, t.linearTarget) }

// evaluationTrigger fires at 20 counts a decade, and at 1, 2 and 5 times the
// dimension in each. After a jump in the count, each of the two sequences
// catches up by one member a call.
type evaluationTrigger struct {
	dimension        int
	level, multiples int // the members passed in each sequence
}

func (t *evaluationTrigger) fires(count int) (fired bool) {
	atLevel := func() int { return int(math.Pow(10, float64(t.level)/levelsPerDecade)) }
	for due := atLevel(); due <= count && atLevel() == due; t.level++ {
		fired = true
	}
	if t.dimension*[...]int{1, 2, 5}[t.multiples%3]*int(math.Pow10(t.multiples/3)) <= count {
		t.multiples++
		return true
	}
	return fired
}
