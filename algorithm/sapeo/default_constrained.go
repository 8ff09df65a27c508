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
	config.Proposers = []Proposer{&Refinement{}, &Exploration{}, &Curvature{}}
	if task.Noisy {
		config.Proposers = config.Proposers[1:] // refinement would close in on a lucky measurement
	}
	// The first steps are long, since feasible points may be far from the centre.
	config.Host = cmaes.Config{Population: 8 * cmaes.DefaultPopulation(max(task.Space.Width(), 1)) / 5, Growth: 1.5, Mixed: true}.New
	return config
}
