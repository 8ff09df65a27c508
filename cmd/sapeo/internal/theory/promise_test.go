package theory

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/list"
)

// oncePerDesign drops a row's replicates as soon as it is measured.
type oncePerDesign struct{ *pal.Search }

func (s oncePerDesign) Tell(trial algorithm.Trial) error {
	err, row := s.Search.Tell(trial), int(trial.X[0])
	for k := 1; k < replicates; k++ {
		twin := row - row%replicates + (row+k)%replicates
		err = cmp.Or(err, s.Search.Tell(algorithm.Trial{X: []float64{float64(twin)}, Failure: "dropped"}))
	}
	return err
}

// credulous converges whenever the models see no risk.
type credulous struct{ *pal.Search }

func (s credulous) Ask() (algorithm.Request, error) {
	snapshot, err := s.Snapshot()
	if err != nil || snapshot.Risk != nil && floats.Sum(snapshot.Risk) < promisedRisk {
		return algorithm.Request{Stop: algorithm.Converged}, err
	}
	return s.Search.Ask()
}

// lateLimits searches as if every row were feasible, and then strikes the others from the answer.
type lateLimits struct {
	*pal.Search
	infeasible []int
}

func (s *lateLimits) Tell(trial algorithm.Trial) error {
	if !isFeasible(trial.Outcome) {
		s.infeasible = append(s.infeasible, int(trial.X[0]))
	}
	trial.Constraints = make([]float64, len(trial.Constraints))
	return s.Search.Tell(trial)
}

func (s *lateLimits) Result() (pal.Result, error) {
	result, err := s.Search.Result()
	result.Pareto = list.Filter(result.Pareto, func(row int) bool { return !slices.Contains(s.infeasible, row) })
	return result, err
}
