// Package study optimises a user's own problem without ever losing an evaluation.
//
// A Definition says what is optimised; Load reads one from a study file. Open
// resumes the study from its journal. It is then driven by Run, or by hand with Ask
// and Tell, in any mixture and over any number of processes, one at a time. Read
// looks at a study without disturbing it.
//
// Each result is synced to the journal before the optimiser hears of it. Resuming
// replays the journal, so that a broken run goes on exactly as an unbroken one.
// Where the replay diverges or would be very long, a new optimiser is told all
// results as a warm start.
package study

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems/program"
)

// maxReplay is the most requests that are replayed. The time for a replay grows
// faster than its length, while a warm start is nearly free.
const maxReplay = 5000

// Study is a history that is open for writing. It is not safe for concurrent use.
type Study struct {
	*History
	journal *journal.Writer
	// optimizer is nil until a request needs it, so that telling replays nothing.
	optimizer algorithm.Optimizer
}

// Open resumes the study, or begins it. While another process has it open, the
// error is journal.ErrLocked.
func Open(d *Definition) (*Study, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	if _, _, err := h.domain.optimizer(); err != nil {
		return nil, err
	}
	writer, records, err := journal.Open(d.JournalPath())
	if errors.Is(err, journal.ErrUnreadable) {
		err = InputError{err}
	}
	if err != nil {
		return nil, err
	}
	s := &Study{History: h, journal: writer}
	if err = h.load(records); err == nil {
		err = s.recordDefinition()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close lets another process open the study.
func (s *Study) Close() error { return s.journal.Close() }

// Identity is the same whenever this journal is opened, and differs for another.
func (s *Study) Identity() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.began.UnixNano())))
}

func (s *Study) recordDefinition() error {
	now := s.Definition.shape(s.domain)
	record := journal.Record{Kind: journal.Study, Study: now.marshal()}
	switch {
	case s.recorded == nil:
		return s.record(record)
	case s.recorded.search() != now.search():
		return s.record(restart("the study was edited"), record)
	case !slices.Equal(s.recorded.Command, now.Command):
		return s.record(record)
	}
	return nil
}

func restart(reason string) journal.Record {
	return journal.Record{Kind: journal.Restart, Reason: reason}
}

func newRecord(kind journal.Kind, id int, inputs program.Inputs) journal.Record {
	record := journal.Record{Kind: kind, ID: id, Variables: map[string]json.RawMessage{}}
	for _, input := range inputs {
		record.Variables[input.Name] = input.Value
	}
	return record
}

// record is the one way to change a study: first the journal, then the history,
// then the optimiser.
func (s *Study) record(records ...journal.Record) error {
	now := time.Now().UTC()
	for i := range records {
		records[i].Time = now
	}
	if err := s.journal.Append(records...); err != nil {
		return err
	}
	var err error
	for _, record := range records {
		s.apply(record)
		if record.Kind == journal.Result && s.optimizer != nil {
			err = s.tell(s.optimizer, s.Evaluations[len(s.Evaluations)-1], s.steps[len(s.steps)-1].x)
		}
		if record.Kind == journal.Restart || err != nil {
			s.optimizer = nil
		}
	}
	return err
}

// tell passes a result on. One that was measured at rounded settings stands for the
// point requested, as if the program had done the rounding.
func (h *History) tell(optimizer algorithm.Optimizer, e Evaluation, requested []float64) error {
	trial := h.Trial(e)
	if requested != nil {
		trial.X = requested
	} else if e.X == nil {
		trial.X = h.nearby(e)
	}
	if trial.X == nil || e.Retried {
		return nil
	}
	return optimizer.Tell(trial)
}

// nearby returns the point of an evaluation outside the bounds if a model can learn
// from it, and else nil.
func (h *History) nearby(e Evaluation) []float64 {
	x, err := h.domain.point(lookupIn(newRecord(journal.Result, e.ID, e.Variables).Variables))
	if err != nil {
		return nil
	}
	for i, v := range h.space {
		if v.Width() == 0 && !v.Allows(x[i]) {
			return nil
		}
	}
	if slices.ContainsFunc(h.space.Encode(nil, x), func(u float64) bool { return !(-1 <= u && u <= 2) }) {
		return nil
	}
	return x
}

// resume rebuilds the optimiser: by replay if it can, and else by a warm start.
func (s *Study) resume() error {
	for s.optimizer == nil {
		optimizer, needsReplay, err := s.domain.optimizer()
		if err != nil {
			return err
		}
		var reason string
		switch asks := len(s.steps) - (len(s.Evaluations) - s.warm); {
		case asks > maxReplay:
			reason = "the replay would be long"
		case asks > 0 && !needsReplay:
			reason = "only the set of results matters"
		default:
			if reason, err = s.replay(optimizer); err != nil {
				return err
			}
		}
		if reason == "" {
			s.optimizer = optimizer
		} else if err := s.record(restart(reason)); err != nil {
			return err
		}
	}
	return nil
}

// replay takes optimizer through the history, or says why that is impossible.
func (h *History) replay(optimizer algorithm.Optimizer) (obstacle string, err error) {
	told := 0
	for _, step := range slices.Concat(make([]step, h.warm), h.steps) {
		if !step.ask {
			if err := h.tell(optimizer, h.Evaluations[told], step.x); err != nil {
				return "", err
			}
			told++
			continue
		}
		request, err := optimizer.Ask()
		if err != nil {
			return "", err
		}
		if request.X == nil || !slices.Equal(request.X, step.x) {
			return "the replay diverged", nil
		}
	}
	return "", nil
}

// Request is the answer to Ask: a point, a reason to stop, or with neither, a
// request to wait for a pending result.
type Request struct {
	Evaluation
	Stop algorithm.Reason
}

// Ask returns a new point to measure, chosen with the pending ones in mind. It stays
// pending until its result is told.
func (s *Study) Ask() (Request, error) {
	request, err := s.ask()
	if err == nil && request.Stop != "" {
		err = s.recordStop(request.Stop)
	}
	if err != nil {
		return Request{}, err
	}
	return request, s.journal.Sync()
}

func (s *Study) ask() (Request, error) {
	switch remaining := s.remaining(); {
	case remaining <= 0:
		return Request{Stop: algorithm.BudgetSpent}, nil
	case remaining <= len(s.Pending()):
		return Request{}, nil
	}
	if err := s.resume(); err != nil {
		return Request{}, err
	}
	for {
		request, err := s.optimizer.Ask()
		if err != nil || request.X == nil {
			return Request{Stop: request.Stop}, err
		}
		// After a restart, the optimiser may want a point that is already pending.
		id := s.lastID + 1
		known := slices.IndexFunc(s.asked, func(e Evaluation) bool { return !e.expected && slices.Equal(e.X, request.X) })
		if known >= 0 {
			id = s.asked[known].ID
		}
		if err := s.record(newRecord(journal.Ask, id, s.domain.inputs(request.X))); err != nil {
			return Request{}, err
		}
		if known < 0 {
			return Request{Evaluation: s.asked[len(s.asked)-1]}, nil
		}
	}
}

func (s *Study) recordStop(reason algorithm.Reason) error {
	if s.stop.Reason == string(reason) {
		return nil
	}
	if s.Definition.Table.Path != "" && reason != algorithm.Interrupted {
		if err := s.resume(); err != nil {
			return err
		}
	}
	note, err := verdict(s.optimizer, s.Definition.Objectives)
	if err != nil {
		return err
	}
	return s.record(journal.Record{Kind: journal.Stop, Reason: string(reason), Note: note})
}

// RetryFailed makes each point whose evaluations have all failed pending again, and
// lets the optimiser forget those failures. It is for after a fault in the program
// was mended. The failures stay in the history and still count against the budget.
func (s *Study) RetryFailed() (count int, err error) {
	settled := map[string]bool{}
	for _, e := range slices.Concat(s.Evaluations, s.asked) {
		if !e.Failed() {
			settled[fmt.Sprint(e.X)] = true
		}
	}
	var records []journal.Record
	for _, e := range s.Evaluations {
		if !e.Failed() || e.Retried || e.X == nil {
			continue
		}
		records = append(records, journal.Record{Kind: journal.Retry, ID: e.ID})
		if key := fmt.Sprint(e.X); !settled[key] {
			settled[key] = true
			count++
			records = append(records, newRecord(journal.Ask, s.lastID+count, e.Variables))
		}
	}
	if len(records) == 0 {
		return 0, nil
	}
	return count, s.record(append(records, restart("failures were set aside"))...)
}
