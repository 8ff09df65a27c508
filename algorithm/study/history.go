package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/secret"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// The states of a study that has not ended.
const (
	// Running means that a run is going on.
	Running algorithm.Reason = "running"
	// Unfinished means that the study can go on.
	Unfinished algorithm.Reason = "unfinished"
)

// Evaluation is a point of a study, with its result if it has one.
type Evaluation struct {
	ID int
	// X is the point, with a category or a table's row as its index from 0. It is
	// nil if the point is outside the study as it is defined now.
	X []float64
	// place is X, even if that is beyond the bounds.
	place []float64
	// Variables are the values as the program gets them.
	Variables program.Inputs
	// Outputs are the measured objectives, then constraints, in the user's units.
	Outputs []float64
	// Residuals holds, by objective, the numbers of which it is the sum of squares, if any.
	Residuals [][]float64
	// Units are those that a told sheet gave, by variable or output.
	Units map[string]string
	// Error says why there are no outputs.
	Error string
	// Retried marks a failure that was set aside to measure its point again.
	Retried bool
	// Worker names who made the evaluation on a cluster.
	Worker string
	// Seconds is how long the program took, and Time when the record was made.
	Seconds float64
	Time    time.Time
	// requested is false for a point of the user's own.
	requested bool
	part      part
}

// Failed reports whether the evaluation ended without usable values.
func (e Evaluation) Failed() bool { return e.Error != "" }

// measuredByRun is false for a result that was told.
func (e Evaluation) measuredByRun() bool { return e.Seconds > 0 }

// Cause is the first line of Error.
func (e Evaluation) Cause() string {
	cause, _, _ := strings.Cut(e.Error, "\n")
	return cause
}

// History is what a study's journal holds, read under the current definition. Its
// fields must not be changed.
type History struct {
	Definition *Definition
	// Evaluations holds every result in the order of recording.
	Evaluations []Evaluation
	// Retracted holds the results and pending points that were withdrawn. They
	// count for nothing.
	Retracted []Evaluation
	// Notes tells the user of edits to the study, of table columns left out, and of
	// doubts about what was told.
	Notes []string

	domain   domain
	masker   secret.Masker
	space    problems.Space
	cube     problems.Domain
	names    []string     // of the inputs
	asked    []Evaluation // without a result yet
	lastID   int
	current  shape // of Definition
	recorded *shape
	edited   bool // recorded asks for another search than current
	identity string
	stop     journal.Record // the last record, if it is a stop
	running  bool
	hasUnits bool // in any record
	tally
	// lastRetracted is the highest ID that Retracted has held.
	lastRetracted int

	// After the last of restarts, an optimiser was told the first warm evaluations,
	// and then went through steps.
	restarts int
	warm     int
	steps    []step
}

// step is the request id for x, or as the zero value the next result.
type step struct {
	id int
	x  []float64
}

// Read returns the history of a study. It writes nothing, replays nothing, and
// works while the study is running.
func Read(d *Definition) (*History, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	h.running = journal.Busy(d.JournalPath())
	records, err := journal.Read(d.JournalPath())
	if err != nil {
		return nil, InputError{err}
	}
	if err := h.load(records); err != nil {
		return nil, err
	}
	h.noteChangedCommand()
	return h, nil
}

func newHistory(d *Definition) (*History, error) {
	in, notes, err := d.domain()
	if err != nil {
		return nil, err
	}
	cube := problems.Task{Space: in.space(), Rules: d.Rules}.Domain().Whole()
	return &History{Definition: d, Notes: notes, domain: in, masker: d.masker(), space: in.space(), cube: cube, names: inputNames(in), current: d.shape(in), tally: newTally(d)}, nil
}

// load applies a journal's records, unless the definition would misread them.
func (h *History) load(records []journal.Record) error {
	if err := h.judgeEdits(records); err != nil {
		return err
	}
	h.apply(records...)
	if outside := len(list.Filter(h.Evaluations, func(e Evaluation) bool { return e.X == nil })); outside > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("results that lie outside the study as it is defined now%s: %d; they are kept and counted, but cannot be the best", h.ruleHint(), outside))
	}
	if h.edited {
		h.stop = journal.Record{}
	}
	return nil
}

func (h *History) apply(records ...journal.Record) {
	results := 0
	for i := range records {
		if records[i].Kind == journal.Result {
			results++
		}
	}
	h.Evaluations = slices.Grow(h.Evaluations, results)
	retracts := 0 // in a row, which are applied together
	for i, record := range records {
		h.lastID = max(h.lastID, record.ID)
		h.hasUnits = h.hasUnits || len(record.Units) > 0
		if record.Kind != journal.Study {
			h.stop = journal.Record{}
		}
		if record.Kind != journal.Retract {
			h.applyOne(record)
			continue
		}
		retracts++
		if next := i + 1; next == len(records) || records[next].Kind != journal.Retract {
			h.withdraw(records[next-retracts : next])
			retracts = 0
		}
	}
	for _, e := range h.Evaluations[len(h.outcomes):] {
		h.count(e)
	}
}

func (h *History) applyOne(record journal.Record) {
	switch id := hasID(record.ID); record.Kind {
	case journal.Study:
		h.identity = identityAfter(h.identity, record)
		h.recorded = new(shape)
		h.edited = json.Unmarshal(record.Study, h.recorded) != nil || h.recorded.search() != h.current.search()
	case journal.Restart:
		h.restart()
	case journal.Ask:
		e := h.evaluation(record)
		e.requested = true
		if i := slices.IndexFunc(h.asked, id); i >= 0 {
			e.part = h.asked[i].part
		}
		h.asked = append(slices.DeleteFunc(h.asked, id), e)
		h.steps = append(h.steps, step{e.ID, e.X})
	case journal.Result:
		e := h.result(record)
		e.requested = h.isPending(e.ID)
		h.asked = slices.DeleteFunc(h.asked, id)
		if e.ID <= h.lastRetracted {
			e.requested = e.requested || slices.ContainsFunc(h.Retracted, func(old Evaluation) bool { return id(old) && old.requested })
			h.Retracted = slices.DeleteFunc(h.Retracted, id)
		}
		h.Evaluations = append(h.Evaluations, e)
		h.steps = append(h.steps, step{})
	case journal.Part:
		h.applyPart(record)
	case journal.Retry:
		if i := slices.IndexFunc(h.Evaluations, id); i >= 0 {
			h.Evaluations[i].Retried = true
		}
	case journal.Stop:
		h.stop = record
	}
}

func hasID(id int) func(Evaluation) bool { return func(e Evaluation) bool { return e.ID == id } }

func (h *History) restart() {
	h.restarts++
	h.warm, h.steps = len(h.Evaluations), nil
}

// withdraw moves the evaluations that the records name to Retracted, in one pass.
func (h *History) withdraw(records []journal.Record) {
	named := map[int]bool{}
	for _, record := range records {
		named[record.ID] = true
		h.lastRetracted = max(h.lastRetracted, record.ID)
	}
	isNamed := func(e Evaluation) bool { return named[e.ID] }
	withdrawn := append(list.Filter(h.asked, isNamed), list.Filter(h.Evaluations, isNamed)...)
	slices.SortStableFunc(withdrawn, func(a, b Evaluation) int { return cmp.Compare(a.ID, b.ID) })
	h.Retracted = append(h.Retracted, withdrawn...)
	h.asked, h.Evaluations = slices.DeleteFunc(h.asked, isNamed), slices.DeleteFunc(h.Evaluations, isNamed)
	h.tally = newTally(h.Definition)
	for range records {
		h.restart()
	}
}

func (h *History) evaluation(record journal.Record) Evaluation {
	e := Evaluation{ID: record.ID, Units: record.Units, Error: record.Error, Worker: record.Worker, Seconds: record.Seconds, Time: record.Time}
	e.Variables = make(program.Inputs, 0, len(h.names))
	for _, name := range h.names {
		if value, ok := record.Variables[name]; ok {
			e.Variables = append(e.Variables, program.Input{Name: name, Value: value})
		}
	}
	e.place, _ = h.domain.point(lookupIn(record.Variables)) // nil if it has none
	e.Variables = h.withAbsent(e.Variables, e.place)
	if h.space.Check(e.place) == nil && h.cube.Check(e.place) == nil {
		e.X = e.place
		if h.Definition.Table.Path != "" {
			e.Variables = h.domain.inputs(e.X) // the design may have moved to another row
		}
	}
	return e
}

func (h *History) result(record journal.Record) Evaluation {
	e := h.evaluation(record)
	e.Error = h.masker.Text(e.Error) // an earlier release stored it as it was
	for _, name := range h.Definition.OutputNames() {
		value, ok := record.Outputs[name]
		if !ok {
			e.Error = cmp.Or(e.Error, fmt.Sprintf("unreadable output: %q is missing", name))
		}
		e.Outputs = append(e.Outputs, value)
	}
	var err error
	if e.Residuals, err = h.Definition.ListResiduals(record.Residuals); err != nil {
		e.Error = cmp.Or(e.Error, "unreadable output: "+err.Error())
	}
	if e.Failed() {
		e.Outputs, e.Residuals = nil, nil
	}
	return e
}

// Trial is a finished evaluation as an optimiser sees it: objectives to minimise,
// and for each limit of a constraint the amount by which it is exceeded.
func (h *History) Trial(e Evaluation) algorithm.Trial {
	if e.Failed() {
		return algorithm.Trial{X: e.X, Failure: e.Error}
	}
	outcome := h.outcome(e.Outputs)
	outcome.Residuals = e.Residuals
	return algorithm.Trial{X: e.X, Outcome: outcome}
}

// Feasible reports whether e is inside the study and meets every constraint.
func (h *History) Feasible(e Evaluation) bool {
	return e.X != nil && !e.Failed() && archive.Entry{Constraints: h.Trial(e).Constraints}.Violation() == 0
}

// Best returns the best feasible evaluation, or with several objectives the Pareto
// set, ordered by the first. It is empty if none is feasible.
func (h *History) Best() []Evaluation {
	return list.Map(h.measured.SoundFront(), func(i int) Evaluation { return h.Evaluations[i] })
}

// BestCount is the length of Best, without the cost of copying a large front.
func (h *History) BestCount() int { return len(h.measured.SoundFront()) }

// Failures counts the failed evaluations.
func (h *History) Failures() int { return h.failed }

// LastFailure returns the latest of them, or the zero value.
func (h *History) LastFailure() Evaluation { return h.lastFailure }

func (h *History) isPending(id int) bool { return slices.ContainsFunc(h.asked, hasID(id)) }

// Pending returns the points that were asked for and have no result yet.
func (h *History) Pending() []Evaluation {
	return list.Filter(h.asked, func(e Evaluation) bool { return e.X != nil })
}

// Stop says why the study has ended, or that it is Running or Unfinished. For a
// table, verdict says what PAL could claim at that time.
func (h *History) Stop() (reason algorithm.Reason, verdict string) {
	reason = algorithm.Reason(h.stop.Reason)
	switch ended := h.ended(); {
	case h.running:
		reason = Running
	case reason == "" || reason == algorithm.BudgetSpent || reason == algorithm.TargetReached || reason == Stalled:
		reason = cmp.Or(ended, Unfinished)
	case reason == algorithm.Interrupted || reason == OutOfTime:
		reason = cmp.Or(ended, reason)
	}
	return reason, h.stop.Note
}

// remaining is what is left of the budget.
func (h *History) remaining() int {
	const unlimited = 1 << 30
	return cmp.Or(h.Definition.Budget, unlimited) - len(h.Evaluations)
}

// Features returns the space of the study's variables, or of its table's features,
// and the place in it of each evaluation: nil for one outside.
func (h *History) Features() (problems.Space, [][]float64) {
	places := make([][]float64, len(h.Evaluations))
	for i, e := range h.Evaluations {
		if e.X != nil {
			places[i] = h.domain.features(e.X)
		}
	}
	return h.domain.featureSpace(), places
}

// Task describes the problem that Study.Run evaluates. Its outcomes are outputs in
// the user's units, to which the study applies its goals and limits.
func (h *History) Task() problems.Task { return h.Definition.task(h.domain) }
