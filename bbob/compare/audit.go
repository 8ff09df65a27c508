package compare

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/internal/list"
)

// Pairs counts how relations fared on the pairs of a pool, as first predicted,
// that hold an unmeasured member.
type Pairs struct {
	Total   int `json:"total"`
	Ordered int `json:"ordered"`
	// Wrong counts the ordered pairs whose better member is in truth worse in
	// some objective. Expected is the count that the model itself predicts.
	Wrong    int     `json:"wrong"`
	Expected float64 `json:"expected"`
}

func (p *Pairs) add(q Pairs) {
	*p = Pairs{p.Total + q.Total, p.Ordered + q.Ordered, p.Wrong + q.Wrong, p.Expected + q.Expected}
}

// Tally is what an audit counts, in one generation or over a run.
type Tally struct {
	// Generations counts those that had a model.
	Generations int   `json:"generations"`
	Pairs       Pairs `json:"pairs"`
	// Errors counts survivors that true values would not have selected.
	// ErrorBound is min(μ, n−μ)·(1−p), the bound of appendix A.4 of Volz's
	// report, where p is the model's probability that the selection is right.
	Errors     int     `json:"errors"`
	ErrorBound float64 `json:"error_bound"`
	// Intervals counts the predictions, one per objective, and Covered those
	// whose interval held the truth.
	Intervals int `json:"intervals"`
	Covered   int `json:"covered"`
	// Offspring counts the new points, all of which the plain host evaluates.
	Offspring int `json:"offspring"`
	// ByThreshold counts the evaluations that ε or validation asked for, and
	// Undecided those that the selection needed.
	ByThreshold int `json:"by_threshold"`
	Undecided   int `json:"undecided"`
}

func (t *Tally) add(u Tally) {
	t.Generations += u.Generations
	t.Pairs.add(u.Pairs)
	t.Errors += u.Errors
	t.ErrorBound += u.ErrorBound
	t.Intervals += u.Intervals
	t.Covered += u.Covered
	t.Offspring += u.Offspring
	t.ByThreshold += u.ByThreshold
	t.Undecided += u.Undecided
}

// Generation is the audit of one generation.
type Generation struct {
	// Number counts from 1, and Evaluations are those made so far.
	Number, Evaluations int
	// Epsilon is the threshold per objective, or nil.
	Epsilon []float64
	Tally
}

// Audit compares the decisions of one run with the true objectives. Violations
// of constraints count as the run knew or predicted them, since no relation
// decides those. It only reads the run's traces, so it cannot change the run.
type Audit struct {
	truth     func(x []float64) []float64
	relations []dominance.Relation
	judge     judge
	values    [][]float64 // the truth about the latest pool
	total     Tally
}

// NewAudit returns an audit for a run of config. truth gives the objectives at
// a point; its calls are nobody's evaluations.
func NewAudit(config sapeo.Config, truth func(x []float64) []float64) *Audit {
	return &Audit{truth: truth, relations: relationsOf(config), judge: judge{rand: rand.New(rand.NewPCG(1, 1))}}
}

// relationsOf returns the relations by which config orders predictions.
func relationsOf(config sapeo.Config) []dominance.Relation {
	switch selection := config.Selection.(type) {
	case *dominance.Certified:
		return []dominance.Relation{cmp.Or[dominance.Relation](selection.Relation, dominance.Separated{})}
	case *dominance.Tolerant:
		return []dominance.Relation{dominance.Means{}}
	case *dominance.Fronts:
		chain := selection.Chain
		if i := slices.IndexFunc(chain, isExact); i >= 0 {
			chain = chain[:i]
		}
		if len(chain) > 0 {
			return chain
		}
	}
	for _, part := range config.Proposers {
		if p, ok := part.(proposer.Preselection); ok {
			return []dominance.Relation{cmp.Or[dominance.Relation](p.Relation, dominance.Means{})}
		}
	}
	return nil
}

func isExact(r dominance.Relation) bool { _, ok := r.(dominance.Exact); return ok }

// Total returns the sum over the generations so far.
func (a *Audit) Total() Tally { return a.total }

// Observe audits a generation. Call it from [sapeo.Config.Trace].
func (a *Audit) Observe(t sapeo.Trace) Generation {
	g := Generation{Number: t.Generation, Evaluations: t.Evaluations, Epsilon: t.Epsilon}
	for i, cause := range t.Causes {
		if i >= t.Parents && (cause != sapeo.NotEvaluated || !t.Final.Members[i].Measured) {
			g.Offspring++
		}
		switch cause {
		case sapeo.Threshold, sapeo.Validation:
			g.ByThreshold++
		case sapeo.Undecided:
			g.Undecided++
		}
	}
	if t.Predicted != nil {
		a.values = list.Map(t.Points, a.truth)
		g.Generations = 1
		g.Pairs = countPairs(t.Predicted, a.relations, a.values)
		g.Intervals, g.Covered = coverage(t, a.values)
		g.Errors = a.judge.errors(t, t.Final, t.Order[:t.Survivors], a.values)
		g.ErrorBound = a.judge.bound(t)
	}
	a.total.add(g.Tally)
	return g
}

// countPairs lets the first of the relations that can order a pair do so.
func countPairs(pool *dominance.Pool, relations []dominance.Relation, truth [][]float64) (p Pairs) {
	if len(relations) == 0 {
		return p
	}
	for i := range pool.Members {
		for j := range i {
			if pool.Members[i].Measured && pool.Members[j].Measured {
				continue
			}
			p.Total++
			if better, worse, ok := order(pool, relations, i, j); ok {
				p.Ordered++
				if risk := pool.ErrorProbability(better, worse); !math.IsNaN(risk) {
					p.Expected += risk
				}
				if worseSomewhere(truth[better], truth[worse]) {
					p.Wrong++
				}
			}
		}
	}
	return p
}

func order(pool *dominance.Pool, relations []dominance.Relation, i, j int) (better, worse int, ok bool) {
	for _, relation := range relations {
		if relation.Better(pool, i, j) {
			return i, j, true
		}
		if relation.Better(pool, j, i) {
			return j, i, true
		}
	}
	return 0, 0, false
}

func worseSomewhere(a, b []float64) bool {
	for k := range a {
		if a[k] > b[k] {
			return true
		}
	}
	return false
}

func coverage(t sapeo.Trace, truth [][]float64) (intervals, covered int) {
	for i, m := range t.Predicted.Members {
		for k := 0; k < len(m.Mean) && !m.Measured; k++ {
			intervals++
			if math.Abs(t.Scales[k].Apply(truth[i][k])-m.Mean[k]) <= t.Predicted.Z*m.SD[k] {
				covered++
			}
		}
	}
	return intervals, covered
}

// promise returns the largest error rate that theory allows any of the
// relations, or 1 if one of them promises nothing.
func promise(pool *dominance.Pool, relations []dominance.Relation) float64 {
	largest := 0.0
	for _, relation := range relations {
		promiser, ok := relation.(dominance.Promiser)
		if !ok {
			return 1
		}
		largest = max(largest, promiser.Promise(pool))
	}
	return largest
}
