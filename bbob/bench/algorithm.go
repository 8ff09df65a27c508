package bench

import (
	"encoding/json"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/problems"
)

// Algorithm is one entrant of a benchmark.
type Algorithm struct {
	// Name stands for the algorithm in results, and should tell its options.
	// It starts with a letter or digit.
	Name string `json:"name"`
	// Folder holds its COCO logs. [New] derives it from the name.
	Folder string `json:"folder"`
	// New makes the optimiser for one run. It is called concurrently.
	New func(task problems.Task, seed uint64) (algorithm.Optimizer, error) `json:"-"`
	// Audit, if set, replaces New for an entrant that studies its run with the
	// help of the true problem, whose evaluations are not counted. Once the run
	// has ended, findings gives its [Record.Extra].
	Audit func(truth *bbob.Problem, task problems.Task, seed uint64) (o algorithm.Optimizer, findings func() (json.RawMessage, error), err error) `json:"-"`

	catalog *catalog.Catalog
}

// FromCatalog returns an entrant for each SPEC. Oracle models are refused.
func FromCatalog(c *catalog.Catalog, specs ...string) []Algorithm {
	algorithms := make([]Algorithm, len(specs))
	for i, spec := range specs {
		algorithms[i] = Algorithm{Name: spec, catalog: c}
	}
	return algorithms
}

// start makes the optimiser for a run on the problem.
func (s Settings) start(a Algorithm, problem *bbob.Problem) (o algorithm.Optimizer, findings func() (json.RawMessage, error), err error) {
	task, seed := s.task(problem), s.seedFor(problem.ID)
	switch {
	case a.Audit != nil:
		return a.Audit(problem, task, seed)
	case a.New != nil:
		o, err = a.New(task, seed)
	default:
		o, err = a.catalog.Build(a.Name, catalog.Run{Task: task, Seed: seed, Budget: s.Budget * len(task.Space)})
	}
	return o, nil, err
}
