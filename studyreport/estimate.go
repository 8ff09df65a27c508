package studyreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/surrogate"
)

// leastSmoothed is the fewest results from which noise is smoothed away.
const leastSmoothed = 20

// Recommendation is a point of a noisy study that a model expects to be best. All
// its values are predictions.
type Recommendation struct {
	// ID is that of the latest evaluation at this point, or 0 if it has had none.
	ID        int            `json:"id,omitzero"`
	Variables program.Inputs `json:"variables"`
	// Predicted and Noise are Mean and Noise of the first objective, and Low to High is its interval.
	Predicted float64 `json:"predicted"`
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	Noise     float64 `json:"noise"`
	// Outputs holds each objective and constraint by name.
	Outputs map[string]Estimate `json:"outputs"`
	// Feasible is the probability that the true values meet every limit.
	Feasible float64 `json:"feasible"`
}

// Estimate is a [sapeo.Estimate] in the user's units.
type Estimate struct {
	Mean  float64 `json:"mean"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Noise float64 `json:"noise"`
}

// recommend returns nothing unless h is a noisy study with enough results.
func recommend(h *study.History) []Recommendation {
	if !h.Definition.Noisy || len(h.Evaluations)-h.Failures() < leastSmoothed {
		return nil
	}
	space, places := h.Features()
	task := problems.Task{Space: space, Objectives: len(h.Definition.Objectives), Noisy: true}
	if searched := h.Task(); searched.Domain().Ruled() {
		task.Space, task.Rules = searched.Space, searched.Rules
	}
	var evaluations []study.Evaluation
	var trials []algorithm.Trial
	for i, e := range h.Evaluations {
		if e.X != nil {
			trial := h.Trial(e)
			trial.X, task.Constraints = places[i], max(task.Constraints, len(trial.Constraints))
			evaluations, trials = append(evaluations, e), append(trials, trial)
		}
	}
	find := sapeo.Recommend
	if h.Definition.Table.Path != "" { // There is nothing between a table's rows.
		find = sapeo.RecommendMeasured
	}
	answer, _ := find(task, trials) // The measured values are worth a summary without it.
	return list.Filter(list.Map(answer, func(found sapeo.Recommendation) Recommendation {
		r := newRecommendation(h, found)
		if found.Trial >= 0 {
			r.ID, r.Variables = evaluations[found.Trial].ID, evaluations[found.Trial].Variables
		} else {
			r.Variables = h.Inputs(found.X)
		}
		return r
	}), Recommendation.finite)
}

// newRecommendation turns costs and excesses back into the outputs that they stand for.
func newRecommendation(h *study.History, found sapeo.Recommendation) Recommendation {
	r := Recommendation{Outputs: map[string]Estimate{}, Feasible: found.Feasible}
	for k, o := range h.Definition.Objectives {
		sign := 1.0
		if o.Maximize {
			sign = -1
		}
		r.Outputs[o.Name] = convert(found.Objectives[k], 0, sign)
	}
	excesses := found.Constraints
	for _, l := range h.Limits() {
		switch {
		case l.Equals != nil:
			r.Outputs[l.Name] = convert(excesses[0], *l.Equals-l.Tolerance, -1)
		case l.Min != nil:
			r.Outputs[l.Name] = convert(excesses[0], *l.Min, -1)
		default:
			r.Outputs[l.Name] = convert(excesses[0], *l.Max, 1)
		}
		if excesses = excesses[1:]; l.Equals != nil || l.Min != nil && l.Max != nil {
			excesses = excesses[1:]
		}
	}
	first := r.Outputs[h.Definition.Objectives[0].Name]
	r.Predicted, r.Low, r.High, r.Noise = first.Mean, first.Low, first.High, first.Noise
	return r
}

// convert returns the estimate of origin + sign·e.
func convert(e sapeo.Estimate, origin, sign float64) Estimate {
	a, b := origin+sign*e.Low, origin+sign*e.High
	return Estimate{Mean: origin + sign*e.Mean, Low: min(a, b), High: max(a, b), Noise: e.Noise}
}

// finite reports whether JSON can hold r, which huge outputs can prevent.
func (r Recommendation) finite() bool {
	for _, e := range r.Outputs {
		if !number.AllFinite([]float64{e.Mean, e.Low, e.High, e.Noise, r.Feasible}) {
			return false
		}
	}
	return true
}

func (e Estimate) String() string { return fmt.Sprintf("%.6g (%.6g to %.6g)", e.Mean, e.Low, e.High) }

// describe puts the recommendation into words. names are those of the outputs.
func (r Recommendation) describe(names []string) string {
	variables, _ := r.Variables.MarshalJSON()
	lines := []string{fmt.Sprintf("A model recommends %s, which has not been measured.", variables)}
	if r.ID != 0 {
		lines[0] = fmt.Sprintf("A model recommends evaluation %d, %s.", r.ID, variables)
	}
	for _, name := range names {
		e := r.Outputs[name]
		lines = append(lines, fmt.Sprintf("It predicts a mean %s of %.6g there (95 %% interval: %.6g to %.6g), and noise with a standard deviation of %.2g.",
			name, e.Mean, e.Low, e.High, e.Noise))
	}
	if len(names) > 1 {
		lines = append(lines, fmt.Sprintf("The means meet every limit with a probability of %s.", page.Percent(r.Feasible)))
	}
	return strings.Join(lines, "\n")
}

// recommendedTable shows at most limit of a recommended Pareto set, evenly spread.
func (s Summary) recommendedTable(limit int) page.Table {
	set := spread(s.RecommendedSet, limit)
	table := page.Table{
		Caption: fmt.Sprintf("Pareto set by a model (%d of %d points), with predicted means and 95 %% intervals", len(set), len(s.RecommendedSet)),
		Header:  slices.Concat([]string{"id"}, s.outputs),
	}
	for _, value := range set[0].Variables {
		table.Header = append(table.Header, value.Name)
	}
	for _, r := range set {
		outputs := list.Map(s.outputs, func(name string) string { return r.Outputs[name].String() })
		variables := list.Map(r.Variables, func(value program.Input) string { return brief(value, 6) })
		table.Add(slices.Concat([]string{fmt.Sprint(r.ID)}, outputs, variables)...)
	}
	return table
}

// undeclaredNoise returns the rough deviation of each output that shows noise in
// a study which does not expect any.
func undeclaredNoise(h *study.History) (deviations map[string]float64) {
	if h.Definition.Noisy {
		return nil
	}
	space, places := h.Features()
	cube, names := space.Domain(), h.Definition.OutputNames()
	var points [][]float64
	columns := make([][]float64, len(names))
	for i, e := range h.Evaluations {
		if e.X == nil || e.Failed() {
			continue
		}
		points = append(points, cube.Encode(places[i]))
		for k, value := range e.Outputs {
			columns[k] = append(columns[k], value)
		}
	}
	for k, deviation := range surrogate.DetectNoise(points, columns...) {
		if deviation > 0 && number.Finite(deviation) {
			if deviations == nil {
				deviations = map[string]float64{}
			}
			deviations[names[k]] = deviation
		}
	}
	return deviations
}

// noiseRemarks says what noise means for the result.
func (s Summary) noiseRemarks() (remarks []string) {
	for _, name := range s.outputs {
		if deviation, found := s.UndeclaredNoise[name]; found {
			remarks = append(remarks, fmt.Sprintf("The output %s looks noisy: at nearly the same point it varies with a standard deviation of about %.2g. "+
				"If so, the best value is partly luck; set noisy = true in the study and run it again.", name, deviation))
		}
	}
	if len(s.Best) > 0 && s.noisy {
		remarks = append(remarks, "The outputs are noisy, so the best measured values are likely to be lucky ones.")
	}
	if s.Recommended != nil {
		remarks = append(remarks, s.Recommended.describe(s.outputs))
	}
	return remarks
}
