package sapeo

import (
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/problems"
)

// defaultConstrained serves one objective with constraints or discrete
// variables. Two proposers do what CMA-ES is slow at: closing in on a corner of
// the feasible set, and changing a discrete variable late in a run.
func defaultConstrained(task problems.Task) Config {
	config := defaultSingle(task)
	config.Proposers = []Proposer{&Refinement{}, &Exploration{}}
	// Among points that are all measured, generations and restarts are free. So
	// the population must not grow with them, and they must not go on for long.
	config.Host = cmaes.Config{Population: 2 * cmaes.DefaultPopulation(max(task.Space.Width(), 1)), Growth: 1}.New
	config.MaxIdle = 3
	return config
}
