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

// evaluationTrigger fires at 20 evaluations a decade, and at 1, 2 and 5 times
// the dimension in each. It must be shown every evaluation in turn.
type evaluationTrigger struct {
	dimension   int
	level, next int
}

func (t *evaluationTrigger) fires(n int) bool {
	fired := false
	for ; t.next <= n; t.level++ {
		fired = true
		t.next = int(math.Pow(10, float64(t.level)/levelsPerDecade))
	}
	if fired || n%t.dimension != 0 {
		return fired
	}
	for n /= t.dimension; n%10 == 0; {
		n /= 10
	}
	return n == 1 || n == 2 || n == 5
}
