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
	// Suffices, if set, says whether the findings of a run that a folder holds
	// will do. If not, the run is made again.
	Suffices func(Record) bool `json:"-"`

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
func (s Settings) start(a Algorithm, problem *bbob.Problem, repeat int) (o algorithm.Optimizer, findings func() (json.RawMessage, error), err error) {
	task, seed := s.Task(problem), s.seedFor(problem.ID, repeat)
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

// ignoresBudget reports whether the algorithm's asks are the same under any budget.
func (s Settings) ignoresBudget(a Algorithm, id bbob.ID) bool {
	if a.Audit != nil || a.New != nil {
		return a.Audit == nil
	}
	task := problems.Task{Space: problems.Cube(id.Dimension, 0, 1), Objectives: id.Objectives()}
	config, err := a.catalog.Config(a.Name, catalog.Run{Task: task, Budget: s.Budget})
	return err == nil && (config.Budget == 0 || config.Model == nil)
}
