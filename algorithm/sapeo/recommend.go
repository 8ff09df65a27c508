package sapeo

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// Recommendation is a point that a model expects to be best. All its values are predictions.
type Recommendation struct {
	X []float64
	// Trial is the index of the latest trial at X, or −1 if X has not been measured.
	Trial                   int
	Objectives, Constraints []Estimate
	// Feasible is the probability that the true values meet every constraint.
	Feasible float64
}

// Estimate is what a model makes of one output at one point.
type Estimate struct {
	// Mean is the value without its noise, and Low to High its 95 % interval.
	Mean, Low, High float64
	// Noise is the standard deviation of one measurement.
	Noise float64
}

// Recommend answers a noisy task, whose best measurement is partly luck. With one
// objective it returns the best point of a model of the trials, which need not be
// one of them. With several it returns the trials that the model puts on the
// Pareto front, in lexicographic order. It keeps clear of the constraints.
//
// The answer is empty if there is too little to model, or nothing may be feasible.
// It depends on the trials alone, whichever optimiser made them.
func Recommend(task problems.Task, trials []algorithm.Trial) ([]Recommendation, error) {
	return recommend(task, trials, task.Objectives == 1)
}

// RecommendMeasured is [Recommend] among the points of the trials.
func RecommendMeasured(task problems.Task, trials []algorithm.Trial) ([]Recommendation, error) {
	return recommend(task, trials, false)
}

func recommend(task problems.Task, trials []algorithm.Trial, anywhere bool) (answer []Recommendation, err error) {
	const places = 400 // one fit can afford more than those of a search
	o, err := New(task, Config{Host: random.New, Model: &kriging.Smoother{Places: places}})
	if err != nil {
		return nil, err
	}
	for _, trial := range trials {
		if err := o.Tell(trial); err != nil {
			return nil, err
		}
	}
	view := o.view(&o.model).Denoised()
	if view == nil {
		return nil, o.aside.refusal
	}
	points := view.Extent.Leaders
	if anywhere && !view.Extent.Cliffs {
		points = [][]float64{new(proposer.Search).Optimum(view)}
	}
	for _, point := range points {
		r := o.estimate(view, point)
		if r.Trial >= 0 {
			r.X = slices.Clone(trials[r.Trial].X) // which decoding could round
		}
		if !slices.ContainsFunc(r.Constraints, func(e Estimate) bool { return e.Low > 0 }) {
			answer = append(answer, r)
		}
	}
	slices.SortStableFunc(answer, func(a, b Recommendation) int {
		return slices.CompareFunc(a.Objectives, b.Objectives, func(a, b Estimate) int { return cmp.Compare(a.Mean, b.Mean) })
	})
	return answer, nil
}

func (o *Optimizer) estimate(view *proposer.Denoised, point []float64) Recommendation {
	r := Recommendation{X: o.ledger.decode(point), Trial: -1, Feasible: 1}
	if index, found := o.ledger.log.Find(point); found {
		r.Trial = index
	}
	var prediction surrogate.Prediction
	view.Model.Estimate(&prediction, [][]float64{point}, surrogate.Deviations)
	for k, means := range prediction.Mean {
		mean, scale := means[0], view.Posterior.Scale(k)
		deviation, noise := view.Model.Doubt(k, point), view.Model.Noise(k, point, mean)
		e := Estimate{
			Mean: scale.Invert(mean), Low: scale.Invert(mean - o.model.z*deviation), High: scale.Invert(mean + o.model.z*deviation),
			Noise: (scale.Invert(mean+noise) - scale.Invert(mean-noise)) / 2,
		}
		switch {
		case k < view.Task.Objectives:
			r.Objectives = append(r.Objectives, e)
			continue
		case e.High > e.Low:
			r.Feasible -= distuv.Normal{Mu: mean, Sigma: deviation}.Survival(scale.Apply(0))
		case e.Mean > 0:
			r.Feasible = 0
		}
		r.Constraints = append(r.Constraints, e)
	}
	r.Feasible = max(r.Feasible, 0)
	return r
}
