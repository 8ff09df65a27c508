// Package sampler optimises a function that declares its parameters while it runs,
// as one written for Optuna does.
//
// A Sampler is told of all trials, whoever made them. From those that have finished it
// infers a space: each parameter's range, and the choice or integer on which its
// existence depends. An optimiser searches that space. When the space changes, a new
// one takes over with all results as a warm start. A parameter that the space does not
// have yet is drawn at random.
package sampler

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// Config says what is optimised, and how.
type Config struct {
	Objectives int    `json:"objectives"`
	Seed       uint64 `json:"seed"`
	// Algorithm is a SPEC of Catalog. Their zero values mean the default and the built-in one.
	Algorithm string           `json:"algorithm"`
	Catalog   *catalog.Catalog `json:"-"`
	// Noisy is as in problems.Task.
	Noisy bool `json:"noisy"`
}

// Sampler suggests the values of parameters. It is not safe for concurrent use.
type Sampler struct {
	config Config

	trials   []Trial // finished, in the order of recording
	finished map[int]bool
	complete []int // places in trials
	running  map[int]Trial
	columns  []*column // in the order in which they first occurred
	byKey    map[string]*column

	search *search
	// plans holds, by number, the trials that are unfinished and were made suggestions.
	plans map[int]*plan
}

// plan is the point that a trial is meant to take.
type plan struct {
	search  *search
	request algorithm.Request
	// given holds the values that the trial got, by Parameter.key.
	given map[string]float64
}

// New returns a sampler that knows no trial.
func New(config Config) (*Sampler, error) {
	config.Algorithm, config.Catalog = cmp.Or(config.Algorithm, "sapeo"), cmp.Or(config.Catalog, catalog.New())
	s := &Sampler{config: config, finished: map[int]bool{}, running: map[int]Trial{}, byKey: map[string]*column{}, plans: map[int]*plan{}}
	if _, err := s.newSearch(problems.Task{Space: problems.Box([]float64{0, 0}, []float64{1, 1}), Objectives: config.Objectives}, nil, 0); err != nil {
		return nil, err
	}
	return s, nil
}

// Record takes in trials, or with an error none. One that has finished counts once. Those
// that are running elsewhere are worth recording too, so that their points are avoided.
func (s *Sampler) Record(trials ...Trial) error {
	for _, t := range trials {
		if err := s.check(t); err != nil {
			return fmt.Errorf("trial %d: %w", t.Number, err)
		}
	}
	for _, t := range trials {
		switch {
		case s.finished[t.Number]:
		case t.State == Running:
			s.running[t.Number] = t
		default:
			s.finish(t)
		}
	}
	return nil
}

func (s *Sampler) check(t Trial) error {
	switch {
	case !slices.Contains([]State{Running, Complete, Pruned, Failed}, t.State):
		return fmt.Errorf("its state %q is unknown", t.State)
	case t.State == Complete && len(t.Objectives) != s.config.Objectives:
		return fmt.Errorf("it has %d objectives, not %d", len(t.Objectives), s.config.Objectives)
	}
	for _, p := range t.Parameters {
		if err := p.check(); err != nil {
			return err
		}
		if len(p.Choices) > 0 && !(0 <= p.Value && p.Value < float64(len(p.Choices))) {
			return fmt.Errorf("parameter %q has no choice %v", p.Name, p.Value)
		}
	}
	return nil
}

func (p Parameter) check() error {
	if err := p.span().variable(p.Name).Validate(); err != nil {
		return fmt.Errorf("parameter %q: %w", p.Name, err)
	}
	return nil
}

func (s *Sampler) finish(t Trial) {
	place, planned := len(s.trials), s.plans[t.Number]
	s.trials, s.finished[t.Number] = append(s.trials, t), true
	delete(s.running, t.Number)
	if t.State == Complete {
		s.complete = append(s.complete, place)
	}
	for _, p := range t.Parameters {
		c := s.column(p)
		if planned != nil && planned.given != nil {
			if p.Imposed {
				delete(planned.given, p.key())
			}
			_, given := planned.given[p.key()]
			c.noteImposed(!given, p.searched())
		}
		if t.State == Complete && !c.has(place) {
			c.complete++
		}
		c.add(place, p)
	}
}

func (s *Sampler) column(p Parameter) *column {
	c := s.byKey[p.key()]
	if c == nil {
		c = &column{name: fmt.Sprint("p", len(s.columns)), values: map[int]float64{}, spans: map[span]bool{}, evidence: map[*column]*evidence{}}
		s.columns, s.byKey[p.key()] = append(s.columns, c), c
	}
	return c
}

// Suggest returns the value that the trial with this number should give a parameter. All
// of a trial's values belong to one point, which is chosen at the first call for it.
func (s *Sampler) Suggest(trial int, p Parameter) (float64, error) {
	if err := p.check(); err != nil {
		return 0, err
	}
	planned := s.plans[trial]
	if planned == nil {
		var err error
		if planned, err = s.plan(trial); err != nil {
			return 0, err
		}
		s.plans[trial] = planned
	}
	x, ok := planned.value(s.byKey[p.key()])
	if !ok {
		x = s.draw(trial, p)
	}
	value := p.valueAt(p.span().nearest(x))
	if planned.given == nil {
		planned.given = map[string]float64{}
	}
	planned.given[p.key()] = value
	return value, nil
}

// value is the coordinate of a column in the planned point, if it has one there.
func (p *plan) value(c *column) (x float64, ok bool) {
	if p.request.X == nil {
		return 0, false
	}
	i := slices.Index(p.search.columns, c)
	if i < 0 || p.search.task.Space[i].Fixed() || slices.Contains(p.search.domain.Absent(p.request.X), i) {
		return 0, false
	}
	return p.request.X[i], true
}

// draw depends on nothing but the seed, the trial and the parameter.
func (s *Sampler) draw(trial int, p Parameter) float64 {
	stream := fnv.New64a()
	fmt.Fprint(stream, trial, " ", p.Name)
	domain := problems.Space{p.span().variable(p.Name)}.Domain()
	return domain.Decode(domain.Draw(rand.New(rand.NewPCG(s.config.Seed, stream.Sum64()))))[0]
}

// plan asks for a point. It has none while there is no space, or no point left in it.
func (s *Sampler) plan(trial int) (*plan, error) {
	if err := s.catchUp(trial); err != nil || s.search == nil {
		return new(plan), err
	}
	for {
		request, err := s.search.optimizer.Ask()
		planned := &plan{search: s.search, request: request}
		if err != nil || request.X == nil {
			return planned, err
		}
		// Another process may have chosen this very point, whose result then answers the request.
		others := slices.Sorted(maps.Keys(s.running))
		i := slices.IndexFunc(others, func(other int) bool {
			x, whole := s.search.locate(s.running[other], s.byKey, nil)
			return other != trial && s.plans[other] == nil && whole && slices.Equal(x, request.X)
		})
		if i < 0 {
			return planned, nil
		}
		s.plans[others[i]] = planned
	}
}

// search is an optimiser of one space, and how many trials it has heard of.
type search struct {
	task      problems.Task
	domain    problems.Domain
	columns   []*column
	optimizer algorithm.Optimizer
	told      int
}

// newSearch mixes the trial's number into the seed, so that processes with one seed differ.
func (s *Sampler) newSearch(task problems.Task, columns []*column, trial int) (*search, error) {
	run := catalog.Run{Task: task, Seed: rand.NewPCG(s.config.Seed, uint64(trial)).Uint64()}
	optimizer, err := s.config.Catalog.Build(s.config.Algorithm, run)
	if err != nil {
		return nil, err
	}
	return &search{task: task, domain: task.Domain().Whole(), columns: columns, optimizer: optimizer}, nil
}

// catchUp leaves a search of the present space that has heard of every finished trial.
func (s *Sampler) catchUp(trial int) (err error) {
	if len(s.complete) == 0 || s.search != nil && s.search.told == len(s.trials) {
		return nil
	}
	space, columns := s.infer()
	latest := s.trials[s.complete[len(s.complete)-1]]
	task := problems.Task{Space: space, Objectives: s.config.Objectives, Constraints: len(latest.Constraints), Noisy: s.config.Noisy}
	if len(space) == 0 {
		s.search = nil
		return nil
	}
	if s.search == nil || !reflect.DeepEqual(task, s.search.task) {
		if s.search, err = s.newSearch(task, columns, trial); err != nil {
			return err
		}
	}
	for _, t := range s.trials[s.search.told:] {
		s.search.told++
		if err := s.tell(t); err != nil {
			return fmt.Errorf("trial %d: %w", t.Number, err)
		}
	}
	return nil
}

func (s *Sampler) tell(t Trial) error {
	planned := s.plans[t.Number]
	delete(s.plans, t.Number)
	if planned != nil && (planned.search != s.search || planned.request.X == nil) {
		planned = nil
	}
	x, whole := s.search.locate(t, s.byKey, planned)
	outcome := problems.Outcome{Objectives: s.objectives(t)}
	if s.search.task.Constraints > 0 {
		outcome.Constraints = t.Constraints
	}
	trial := algorithm.NewTrial(s.search.task, x, outcome, nil)
	switch {
	case planned != nil && !s.search.learnsFrom(x):
		trial = algorithm.Trial{ID: planned.request.ID, X: planned.request.X, Failure: "another point was measured"}
	case planned != nil:
		trial.ID = planned.request.ID
	case !s.search.learnsFrom(x), !whole && t.State != Complete, trial.Failed() && t.State == Complete && number.AllFinite(t.Objectives):
		return nil // It says nothing of this space, or lacks its constraints.
	}
	return s.search.optimizer.Tell(trial)
}

// locate returns a trial's point, and whether the trial has all of its values. One that
// was suggested counts as planned: if its range moved it, that is part of the function.
func (r *search) locate(t Trial, byKey map[string]*column, planned *plan) (x []float64, whole bool) {
	x = r.domain.Decode(r.domain.Middle())
	if planned != nil {
		x = slices.Clone(planned.request.X)
	}
	known := make([]bool, len(x))
	for _, p := range t.Parameters {
		c := byKey[p.key()]
		i := slices.Index(r.columns, c)
		if i < 0 {
			continue
		}
		known[i] = true
		if planned == nil || !planned.gave(c, p) {
			x[i] = r.task.Space[i].Tidy(p.searched())
		}
	}
	for _, i := range r.domain.Absent(x) {
		known[i] = true
	}
	return r.domain.Canonical(x), !slices.Contains(known, false)
}

// gave reports whether a parameter took its value from the planned point.
func (p *plan) gave(c *column, parameter Parameter) bool {
	_, planned := p.value(c)
	value, given := p.given[parameter.key()]
	return planned && given && value == parameter.Value
}

// learnsFrom reports whether a model of the space can use a point, which may lie outside.
func (r *search) learnsFrom(x []float64) bool {
	for i, v := range r.task.Space {
		if v.Fixed() && !v.Allows(x[i]) {
			return false
		}
	}
	return !slices.ContainsFunc(r.domain.Encode(x), func(u float64) bool { return !(-1 <= u && u <= 2) })
}
