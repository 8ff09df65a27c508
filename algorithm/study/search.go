package study

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
)

// maxReplay is the most requests that are replayed. A warm start is nearly free,
// and costs the search little.
const maxReplay = 5000

// longestReplay returns how many requests the default makes in about a second. It
// is reckoned and not timed, so that a journal leads to the same asks on a busy machine.
func (h *History) longestReplay() int {
	const ( // milliseconds for one request and output
		least, perSquaredVariable, mostVariables = 0.03, 0.0025, 20
		forAFront                                = 0.15
		discreteFactor                           = 2.5
		forSquares, perResidualAndSquare         = 0.2, 4e-6
	)
	d, n := h.Definition, float64(min(len(h.cube.Axes), mostVariables))
	cost := least + perSquaredVariable*n*n
	if len(d.Objectives) > 1 {
		cost += forAFront
	}
	for _, count := range d.residualCounts() {
		cost += forSquares + perResidualAndSquare*float64(count)*(n+1)*(n+1)
	}
	if len(h.cube.Discrete()) > 0 {
		cost *= discreteFactor
	}
	return min(int(1000/cost)/(len(d.Objectives)+d.countLimits()), maxReplay)
}

// search is an optimiser, and how far it has followed a history since its restart.
type search struct {
	optimizer algorithm.Optimizer
	restarts  int // of the history, when the search began
	steps     int
	results   int
	// requests holds the optimiser's own unanswered requests by their evaluation's ID.
	requests map[int]algorithm.Request
}

// resume brings the optimiser up to date, or builds one: by replay if it can, and
// else by a warm start.
func (s *Study) resume() error {
	for {
		obstacle := ""
		if s.search == nil || s.search.restarts != s.restarts {
			optimizer, needsReplay, err := s.domain.optimizer()
			if err != nil {
				return err
			}
			s.search = s.newSearch(optimizer)
			obstacle = s.reasonNotToReplay(needsReplay)
		}
		var err error
		if obstacle == "" {
			obstacle, err = s.search.follow(s.History)
		}
		if obstacle == "" && err == nil {
			return nil
		}
		s.search = nil
		if err == nil {
			err = s.record(restart(obstacle))
		}
		if err != nil {
			return err
		}
	}
}

// reasonNotToReplay says why a new optimiser should get a warm start instead.
func (h *History) reasonNotToReplay(needsReplay bool) string {
	switch asks := len(h.steps) - (len(h.Evaluations) - h.warm); {
	case asks > h.longestReplay():
		return "the replay would be long"
	case asks > 0 && !needsReplay:
		return "only the set of results matters"
	}
	return ""
}

func restart(reason string) journal.Record {
	return journal.Record{Kind: journal.Restart, Reason: reason}
}

func (h *History) newSearch(optimizer algorithm.Optimizer) *search {
	return &search{optimizer: optimizer, restarts: h.restarts, requests: map[int]algorithm.Request{}}
}

// follow takes the optimiser through what it has not seen of h, or says why that is
// impossible.
func (s *search) follow(h *History) (obstacle string, err error) {
	for s.results < h.warm {
		if err := s.tellNext(h); err != nil {
			return "", err
		}
	}
	for _, step := range h.steps[s.steps:] {
		if step.id == 0 {
			s.steps++
			if err := s.tellNext(h); err != nil {
				return "", err
			}
			continue
		}
		request, err := s.optimizer.Ask()
		if err != nil {
			return "", err
		}
		if request.X == nil || !slices.Equal(request.X, step.x) {
			return "the replay diverged", nil
		}
		s.asked(step.id, request)
	}
	return "", nil
}

// asked notes the step in which request became the evaluation id.
func (s *search) asked(id int, request algorithm.Request) {
	s.requests[id] = request
	s.steps++
}

// tellNext passes a result on. One that was measured at rounded settings stands for
// the point requested, as if the program had done the rounding.
func (s *search) tellNext(h *History) error {
	e := h.Evaluations[s.results]
	trial := algorithm.Trial{X: e.X, Outcome: h.outcomes[s.results], Failure: e.Error}
	s.results++
	if request, ok := s.requests[e.ID]; ok {
		trial.ID, trial.X = request.ID, request.X
		delete(s.requests, e.ID)
	} else if e.X == nil {
		trial.X = h.nearby(e)
	}
	if trial.X == nil || e.Retried {
		return nil
	}
	return s.optimizer.Tell(trial)
}

// nearby returns the point of an evaluation outside the bounds if a model can learn
// from it, and else nil.
func (h *History) nearby(e Evaluation) []float64 {
	x := e.place
	if x == nil {
		return nil
	}
	for i, v := range h.space {
		if v.Fixed() && !v.Allows(x[i]) {
			return nil
		}
	}
	if slices.ContainsFunc(h.cube.Encode(x), func(u float64) bool { return !(-1 <= u && u <= 2) }) {
		return nil
	}
	return x
}
