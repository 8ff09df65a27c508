package compare

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/archive"
)

// Pairs counts how relations fared on the pairs of a pool, as first predicted,
// that hold a member in doubt.
type Pairs struct {
	Total   int `json:"total"`
	Ordered int `json:"ordered"`
	// Wrong counts the ordered pairs whose better member is in truth worse: see
	// [dominance.Reversed]. Expected is the count that the calibrated model predicts.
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
	// ByThreshold counts the evaluations that ε or validation asked for,
	// Undecided those that the selection needed, and SpotChecks those that tested it.
	ByThreshold int `json:"by_threshold"`
	Undecided   int `json:"undecided"`
	SpotChecks  int `json:"spot_checks"`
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
	t.SpotChecks += u.SpotChecks
}

// Generation is the audit of one generation.
type Generation struct {
	// Number counts from 1, and Evaluations are those made so far.
	Number, Evaluations int
	// Epsilon is the threshold per objective, or nil.
	Epsilon []float64
	Tally
}

// Audit compares the decisions of one run with the true values. It only
// reads the run's traces, so it cannot change the run.
type Audit struct {
	truth     func(x []float64) []float64
	relations []dominance.Relation
	judge     judge
	values    []dominance.Member // the truth about the latest pool
	total     Tally
}

// NewAudit returns an audit for a run of config. truth gives the objectives at
// a point, then the constraints; its calls are nobody's evaluations. If it leaves
// out the constraints, violations count as the run knew or predicted them.
func NewAudit(config sapeo.Config, truth func(x []float64) []float64) *Audit {
	return &Audit{truth: truth, relations: relationsOf(config), judge: judge{rand: rand.New(rand.NewPCG(1, 1))}}
}

// relationsOf returns the relations by which config orders predictions.
func relationsOf(config sapeo.Config) []dominance.Relation {
	if relations := dominance.RelationsOf(config.Selection); len(relations) > 0 {
		return relations
	}
	for _, part := range config.Proposers {
		if p, ok := part.(proposer.Preselection); ok {
			return []dominance.Relation{cmp.Or[dominance.Relation](p.Relation, dominance.Means{})}
		}
	}
	return nil
}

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
		case sapeo.SpotCheck:
			g.SpotChecks++
		}
	}
	if t.Predicted != nil {
		a.values = a.truthOf(t)
		g.Generations = 1
		g.Pairs = countPairs(t.Predicted.Widened(cmp.Or(t.Widening, 1)), a.relations, a.values)
		g.Intervals, g.Covered = coverage(t, a.values)
		g.Errors = a.judge.errors(t, t.Order[:t.Survivors], a.values)
		g.ErrorBound = a.judge.bound(t)
	}
	a.total.add(g.Tally)
	return g
}

// truthOf returns the members of the pool as if all were measured without noise.
func (a *Audit) truthOf(t sapeo.Trace) []dominance.Member {
	members := make([]dominance.Member, len(t.Points))
	for i, x := range t.Points {
		outputs, objectives := a.truth(x), t.Final.Objectives()
		members[i] = dominance.Measurement(outputs[:objectives]...)
		members[i].Violation = archive.Entry{Constraints: outputs[objectives:]}.Violation()
		if len(outputs) == objectives {
			members[i].Violation = t.Final.Members[i].Violation
		}
	}
	return members
}

// countPairs lets the first of the relations that can order a pair do so.
func countPairs(pool *dominance.Pool, relations []dominance.Relation, truth []dominance.Member) (p Pairs) {
	if len(relations) == 0 {
		return p
	}
	for i := range pool.Members {
		for j := range i {
			if pool.Members[i].Certain() && pool.Members[j].Certain() {
				continue
			}
			p.Total++
			if better, worse, ok := order(pool, relations, i, j); ok {
				p.Ordered++
				if risk := pool.ErrorProbability(better, worse); !math.IsNaN(risk) {
					p.Expected += risk
				}
				if dominance.Reversed(&truth[better], &truth[worse]) {
					p.Wrong++
				}
			}
		}
	}
	return p
}

func order(pool *dominance.Pool, relations []dominance.Relation, i, j int) (better, worse int, ok bool) {
	for _, relation := range relations {
		if pool.Precedes(relation, i, j) {
			return i, j, true
		}
		if pool.Precedes(relation, j, i) {
			return j, i, true
		}
	}
	return 0, 0, false
}

func coverage(t sapeo.Trace, truth []dominance.Member) (intervals, covered int) {
	for i, m := range t.Predicted.Members {
		for k := 0; k < len(m.Mean) && !m.Measured; k++ {
			intervals++
			if math.Abs(t.Scales[k].Apply(truth[i].Value[k])-m.Mean[k]) <= t.Predicted.Z*m.SD[k] {
				covered++
			}
		}
	}
	return intervals, covered
}
